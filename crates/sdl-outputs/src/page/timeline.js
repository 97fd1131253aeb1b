// What lies along the run's clock: the scrubber with its marks, and the list of events.

const DURATION = data.end - data.start;

/** Times are shown in seconds, as in the run's own messages, unless the numbers would be unreadable. */
const TIME_UNIT =
  [
    { name: "d", seconds: 86400, from: 10 * 86400 },
    { name: "h", seconds: 3600, from: 5 * 3600 },
  ].find((unit) => data.end >= unit.from) ?? { name: "s", seconds: 1 };

/** As many as tell one step from the next. */
const TIME_DECIMALS = (() => {
  const step = data.step / TIME_UNIT.seconds;
  const least = clamp(Math.ceil(-Math.log10(step) - 1e-9), 0, 12);
  return Math.abs(Number(step.toFixed(least)) - step) < step * 1e-6 ? least : least + 1;
})();

const formatTime = (time) => `${(time / TIME_UNIT.seconds).toFixed(TIME_DECIMALS)} ${TIME_UNIT.name}`;

/** How events are marked, from the least grave to the gravest, which is drawn on top. */
const EVENT_MARKERS = {
  print: { shape: "circle", colourName: "muted" },
  warning: { shape: "triangle", colourName: "warning" },
  other: { shape: "diamond", colourName: "other" },
  failure: { shape: "cross", colourName: "fail" },
  error: { shape: "triangle", colourName: "error" },
};
const toneOf = (event) => (Object.hasOwn(EVENT_MARKERS, event.kind) ? event.kind : "other");
const fullText = (event) => (event.kind === "print" ? event.text : `${event.kind}: ${event.text}`);
const isFault = (event) => event.kind === "failure" || event.kind === "error";

/** A canvas with time along it and a cursor, in which a click or a drag seeks. All tracks have the same scale. */
class Track {
  constructor(node, seek) {
    Object.assign(this, { node, canvas: node.querySelector("canvas"), cursor: node.querySelector(".cursor") });
    this.time = data.start;
    const seekPointer = (event) => seek(this.scale.value(pointerIn(node, event).x));
    node.addEventListener("pointerdown", (event) => {
      node.setPointerCapture(event.pointerId);
      seekPointer(event);
    });
    node.addEventListener("pointermove", (event) => node.hasPointerCapture(event.pointerId) && seekPointer(event));
    onResize(node, () => this.repaint());
  }

  repaint() {
    this.frame = { left: 52, right: this.node.clientWidth - 22, top: 0, bottom: this.node.clientHeight };
    this.scale = new LinearScale([data.start, data.start + (DURATION || 1)], this.frame.left, this.frame.right);
    this.paint(prepareCanvas(this.canvas));
    this.moveCursor(this.time);
  }

  timeTicks() {
    const { low, high, from, to } = this.scale;
    return new LinearScale([low / TIME_UNIT.seconds, high / TIME_UNIT.seconds], from, to).ticks(55);
  }

  moveCursor(time) {
    this.time = time;
    if (this.scale) this.cursor.style.transform = `translateX(${this.scale.pixel(time)}px)`;
  }
}

class Scrubber extends Track {
  /** The marks lie above the rail, so that a click on one is not taken for a drag. */
  static MARKS_Y = 10;
  static RAIL_Y = 24;
  events = [];

  constructor(node, seek, jump) {
    super(node, seek);
    node.setAttribute("aria-valuemin", data.start);
    node.setAttribute("aria-valuemax", data.end);
    node.addEventListener("pointerdown", (pointer) => {
      const event = this.eventAt(pointerIn(node, pointer));
      if (!event) return;
      node.releasePointerCapture(pointer.pointerId);
      jump(event);
    });
    node.addEventListener("pointermove", (pointer) => {
      const event = this.eventAt(pointerIn(node, pointer));
      node.title = event ? fullText(event) : "";
      node.style.cursor = event ? "pointer" : "";
    });
  }

  setEvents(events) {
    this.events = events;
    this.repaint();
  }

  paint(context) {
    const { left, right } = this.frame;
    drawHorizontalAxis(context, { top: Scrubber.RAIL_Y, bottom: Scrubber.RAIL_Y + 6 }, this.timeTicks());
    context.beginPath();
    context.roundRect(left - 2, Scrubber.RAIL_Y - 2, right - left + 4, 4, 2);
    fillPath(context, COLOURS.rail);
    this.marks = this.chooseMarks();
    for (const { event, x } of this.marks) {
      // The blank disc keeps a mark from merging with a lesser one of the same moment.
      if (event.kind !== "print") drawMarker(context, { shape: "circle", colour: COLOURS.card }, x, Scrubber.MARKS_Y, 7);
      const tone = EVENT_MARKERS[toneOf(event)];
      drawMarker(context, { shape: tone.shape, colour: COLOURS[tone.colourName] }, x, Scrubber.MARKS_Y, 4);
    }
  }

  /** Of the events of a tone that share a few pixels, the first stands for all. */
  chooseMarks() {
    const byTone = groupBy(this.events, toneOf);
    return Object.keys(EVENT_MARKERS).flatMap((tone) => {
      const marks = (byTone.get(tone) ?? []).map((event) => ({ event, x: this.scale.pixel(event.time) }));
      return [...groupBy(marks, (mark) => Math.round(mark.x / 5)).values()].map(([first]) => first);
    });
  }

  eventAt({ x, y }) {
    if (Math.abs(y - Scrubber.MARKS_Y) > 7) return undefined;
    const distance = (mark) => Math.round(Math.abs(mark.x - x) / 2);
    const near = this.marks.filter((mark) => distance(mark) <= 3).reverse();
    return near.sort((one, other) => distance(one) - distance(other))[0]?.event;
  }

  show(time) {
    this.node.setAttribute("aria-valuenow", time);
    this.node.setAttribute("aria-valuetext", formatTime(time));
  }
}

/** The list of events with its filters, and the chosen event's text and source. */
class EventLog {
  time = data.start;
  passed = 0;

  constructor(jump, onFilter) {
    Object.assign(this, { jump, onFilter });
    this.events = [...data.events].sort((one, other) => one.time - other.time);
    this.kinds = [...new Set(this.events.map((event) => event.kind))];
    this.list = new LongList(byId("events"), {
      describe: (event) => [
        element("span", `mark ${toneOf(event)}`),
        element("span", "text", toneOf(event) === "other" ? fullText(event) : event.text),
        element("span", "aside", formatTime(event.time)),
      ],
      choose: jump,
      isAbsent: (event) => event.time > this.time + INSTANT,
      emptyText: this.events.length > 0 ? "No event matches." : "Nothing was printed, and nothing failed.",
    });
    setOptions(byId("event-kind"), ["all", ...this.kinds]);
    byId("event-kind").hidden = this.kinds.length < 2;
    byId("event-filter").hidden = this.events.length === 0;
    byId("events-card").classList.toggle("vacant", this.events.length === 0);
    for (const id of ["event-kind", "event-filter"]) byId(id).addEventListener("input", () => this.filter());
    this.filter();
  }

  filter() {
    const kind = this.kinds[byId("event-kind").selectedIndex - 1];
    const words = byId("event-filter").value.toLowerCase();
    const matches = (event) => (kind ?? event.kind) === event.kind && fullText(event).toLowerCase().includes(words);
    this.list.setItems(this.events.filter(matches));
    byId("event-count").textContent = formatShare(this.list.items.length, this.events.length);
    this.onFilter(this.list.items);
  }

  countUntil(time) {
    const { items } = this.list;
    return countLeading(items.length, (index) => items[index].time <= time);
  }

  /** Jumps to the next event (1) or the previous (-1), also among those of one moment. */
  move(direction) {
    const { items, chosen } = this.list;
    const here = this.isAtChosen ? items.indexOf(chosen) : -1;
    const nearest = direction > 0 ? this.countUntil(this.time - INSTANT) : this.countUntil(this.time + INSTANT) - 1;
    const event = items[here < 0 ? nearest : here + direction];
    if (event) this.jump(event);
  }

  get isAtChosen() {
    return this.list.chosen !== null && Math.abs(this.list.chosen.time - this.time) <= INSTANT;
  }

  choose(event) {
    const source = data.sources[event.source];
    byId("event").hidden = false;
    byId("event-text").textContent = fullText(event);
    byId("source").hidden = !source;
    byId("source-place").textContent = source?.place ?? "";
    byId("source-text").textContent = source?.text ?? "";
    this.list.setChosen(event);
  }

  /** Keeps the latest event in sight, unless the user is reading the list. */
  show(time) {
    this.time = time;
    const passed = this.countUntil(time + INSTANT);
    if (passed === this.passed) return;
    this.passed = passed;
    if (!this.isAtChosen && !this.list.node.matches(":hover")) this.list.reveal(Math.max(0, passed - 1));
    this.list.refresh();
  }
}
