// The panel of objects.

/** The list of objects with its filter, and the selected object's fields. */
class ObjectPanel {
  time = data.start;

  constructor(actors, choose) {
    // A map may have thousands of roads, which should not bury what moves on them.
    const isScenery = (actor) => actor.isDrawn && actor.figureBounds.isEmpty;
    this.actors = [...actors].sort((one, other) => isScenery(one) - isScenery(other));
    this.list = new LongList(byId("objects"), {
      describe: (actor) => [element("span", "swatch"), element("span", "text"), element("span", "aside", actor.type)],
      update: (actor, [swatch, name]) => {
        swatch.style.backgroundColor = colourAt(actor, this.time);
        setText(name, actor.nameAt(this.time));
      },
      choose,
      isAbsent: (actor) => !actor.livesAt(this.time),
      emptyText: actors.length > 0 ? "No object matches." : "The run created no object.",
    });
    byId("object-filter").hidden = actors.length === 0;
    byId("objects-card").classList.toggle("vacant", actors.length === 0);
    byId("object-filter").addEventListener("input", () => this.filter());
    this.filter();
  }

  filter() {
    const words = byId("object-filter").value.toLowerCase();
    // An object is found by any name that it ever has, so that rows do not come and go as the run plays.
    const matches = (actor) => actor.names.some(([, name]) => `${name} ${actor.type}`.toLowerCase().includes(words));
    this.list.setItems(this.actors.filter(matches));
    byId("object-count").textContent = formatShare(this.list.items.length, this.actors.length);
  }

  choose(actor) {
    byId("inspector").hidden = !actor;
    if (actor) this.showFields(actor);
    this.list.setChosen(actor);
  }

  show(time) {
    this.time = time;
    this.list.refresh();
    if (this.list.chosen) this.showFields(this.list.chosen);
  }

  showFields(actor) {
    const absence = () =>
      this.time < actor.from ? `created at ${formatTime(actor.from)}` : `deleted at ${formatTime(actor.to)}`;
    setText(byId("object-name"), actor.nameAt(this.time));
    setText(byId("object-state"), actor.livesAt(this.time) ? actor.type : `${actor.type}, ${absence()}`);
    const sampled = actor.timeOfFields(this.time);
    // While it plays, the clock is also between steps, where no run has newer values.
    const isOld = data.fieldInterval > 1 && sampled < this.time - data.step + INSTANT;
    // The line keeps its room in a thinned run, so that the fields do not jump up and down.
    byId("fields-time").hidden = data.fieldInterval === 1;
    byId("fields-time").classList.toggle("old", isOld);
    setText(byId("fields-time"), `${isOld ? "Last kept values, from" : "Values at"} ${formatTime(sampled)}`);
    setDefinitions(byId("fields"), actor.fieldsAt(this.time));
  }
}

function colourAt(actor, time) {
  const shape = actor.mainShapeAt(time);
  return actor.colour ?? shape?.fill ?? shape?.stroke ?? "transparent";
}
