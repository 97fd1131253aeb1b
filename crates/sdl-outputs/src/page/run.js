// The page of a run: the clock, the selection, and the controls that change them.

/** Plays the run. `onChange` hears of each change, and `advance` is called once for each frame. */
class Clock {
  time = data.start;
  isPlaying = false;

  constructor(onChange) {
    this.onChange = onChange;
    // The speeds reach from watching single steps to seeing the whole run in a few seconds.
    const [slowest, fastest] = [Math.min(0.1, data.step * 5), Math.max(10, DURATION / 3)];
    this.speeds = [];
    for (let speed = roundStep(slowest); speed <= fastest; speed = roundStep(speed * 1.5)) this.speeds.push(speed);
    const chosen = this.speeds.findIndex((speed) => speed >= Clock.firstSpeed() * 0.99);
    setOptions(byId("speed"), this.speeds.map((speed) => `${formatNumber(speed)}×`), Math.max(0, chosen));
  }

  /** True time, unless the run would be over in a blink, or is long, or has steps so coarse that little happens. */
  static firstSpeed() {
    if (DURATION > 0 && DURATION < 1) return DURATION / 5;
    if (DURATION > 600) return DURATION / 120;
    return Math.max(1, Math.min(data.step * 10, DURATION / 30));
  }

  /** Stops at the step that is nearest to `time`. */
  seek(time) {
    this.stopAt(Math.round(time / data.step) * data.step);
  }

  stopAt(time) {
    this.time = clamp(time, data.start, data.end);
    this.isPlaying = false;
    this.onChange();
  }

  stepBy(steps) {
    this.seek(this.time + steps * data.step);
  }

  toggle() {
    if (this.isPlaying) return this.seek(this.time);
    if (this.time >= data.end - INSTANT) this.time = data.start;
    this.isPlaying = DURATION > 0;
    this.lastFrame = null;
    this.onChange();
  }

  changeSpeed(notches) {
    byId("speed").selectedIndex = clamp(byId("speed").selectedIndex + notches, 0, this.speeds.length - 1);
  }

  advance(now) {
    if (!this.isPlaying) return;
    // A hidden tab gets no frames, and should not leap ahead when it is shown again.
    const elapsed = Math.min((now - (this.lastFrame ?? now)) / 1000, 0.25);
    this.lastFrame = now;
    this.time = Math.min(data.end, this.time + elapsed * this.speeds[byId("speed").selectedIndex]);
    this.isPlaying = this.time < data.end;
  }
}

/** Turns a mouse or fingers on `node` into calls of `pan`, `zoom` and `tap`. */
function listenForGestures(node, { pan, zoom, tap }) {
  const pointers = new Map();
  let isDrag = false;
  node.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    node.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointerIn(node, event));
    isDrag = pointers.size > 1;
  });
  node.addEventListener("pointermove", (event) => {
    const [from, to] = [pointers.get(event.pointerId), pointerIn(node, event)];
    const apart = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
    if (!from || (!isDrag && apart(from, to) < 4)) return;
    isDrag = true;
    pointers.set(event.pointerId, to);
    const other = [...pointers.values()].find((pointer) => pointer !== to);
    if (other) zoom(apart(to, other) / (apart(from, other) || 1), other);
    else pan(to.x - from.x, to.y - from.y);
  });
  node.addEventListener("pointerup", (event) => {
    if (pointers.delete(event.pointerId) && !isDrag) tap(pointerIn(node, event));
  });
  node.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  const onWheel = (event) => {
    event.preventDefault();
    // A pinch on a touch pad comes as a slow wheel with Ctrl, and some wheels count lines instead of pixels.
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1) * (event.ctrlKey ? 5 : 1);
    zoom(Math.exp(-clamp(pixels, -200, 200) / 400), pointerIn(node, event));
  };
  node.addEventListener("wheel", onWheel, { passive: false });
}

class Viewer {
  isFrameDue = false;
  nextReading = 0;

  constructor() {
    const actors = data.objects.map((object) => new Actor(object));
    // The actors hold the keys now, and those of a long run take much memory.
    data.objects = null;
    this.actorsById = new Map(actors.map((actor) => [actor.id, actor]));
    this.clock = new Clock(() => this.requestFrame());
    this.scene = new Scene(byId("scene"), byId("backdrop"), actors);
    this.objects = new ObjectPanel(actors, (actor) => this.select(actor));
    this.buildTimeline();
    this.showOutcome();
    this.chooseFirstView();
    this.listenToButtons();
    this.listenToKeys();
    this.listenToScene();
  }

  buildTimeline() {
    const seek = (time) => this.clock.seek(time);
    const jump = (event) => this.jumpTo(event);
    const scrubber = new Scrubber(byId("scrubber"), seek, jump);
    const faults = data.events.filter(isFault).map((event) => event.time);
    this.tracks = [scrubber, ...data.records.map((record) => new RecordPlot(byId("strips"), record, faults, seek))];
    this.log = new EventLog(jump, (events) => scrubber.setEvents(events));
  }

  showOutcome() {
    showHeader();
    byId("verdict").textContent = data.verdict;
    byId("verdict").classList.add(data.verdict);
    const endings = { duration: "its duration is over", stopped: "ended by stop", "nothing left": "no task is left" };
    const fault = data.events.find(isFault);
    // Beside the verdict of a failed run, the way that it ended would read as the reason.
    if (fault) this.showFirstFault(fault);
    else if (data.ending !== data.verdict) byId("ending").textContent = `${endings[data.ending] ?? data.ending} ·`;
    const given = data.given.map(([name, value]) => `${name} = ${value}`);
    byId("settings").textContent = [...given, `seed ${data.seed}`].join(" · ");
    byId("duration").textContent = `of ${formatTime(data.end)}`;
    byId("time-unit").textContent = `time (${TIME_UNIT.name})`;
    byId("main").classList.toggle("bare", this.scene.world.isEmpty && data.records.length === 0);
    byId("stage").hidden = this.scene.world.isEmpty;
    byId("transport").hidden = byId("scrubber").parentNode.hidden = DURATION <= 0;
    const remarks = [
      DURATION <= 0 && "No time passed.",
      this.scene.world.isEmpty && "This run has no object that is drawn.",
      this.scene.world.isEmpty && data.records.length === 0 && "A record statement would add a plot here.",
    ].filter(Boolean);
    byId("no-plots").textContent = remarks.join(" ");
    byId("no-plots").hidden = remarks.length === 0;
  }

  showFirstFault(fault) {
    const source = data.sources[fault.source];
    byId("fault").hidden = false;
    byId("first-fault").textContent = `First ${fullText(fault)}`;
    byId("fault-place").textContent = source?.place ?? "";
    byId("fault-text").textContent = source?.text ?? "";
    onClick(byId("first-fault"), () => {
      // The source opens above the scene, since in a narrow window the list of events is a screen away from it.
      byId("fault-source").hidden = !source;
      byId("fault").scrollIntoView();
      this.scene.measure();
      this.jumpTo(fault);
      this.scene.frame(this.actorsOf(fault), fault.time, this.firstScale);
    });
  }

  actorsOf(event) {
    return event.objects.map((id) => this.actorsById.get(id)).filter(Boolean);
  }

  chooseFirstView() {
    const fault = data.events.find(isFault);
    this.scene.measure();
    this.scene.chooseFirstView(data.start, fault ? this.actorsOf(fault) : []);
    this.firstScale = this.scene.camera.scale;
    this.objects.choose(this.scene.selected);
  }

  select(actor) {
    this.scene.selected = actor;
    this.scene.isFollowing &&= actor !== null && !actor.figureBounds.isEmpty;
    this.scene.revealSelected(this.clock.time);
    this.objects.choose(actor);
    this.requestFrame();
  }

  jumpTo(event) {
    this.clock.stopAt(event.time);
    this.log.choose(event);
    const actors = this.actorsOf(event);
    const actor = actors.find((candidate) => candidate.isDrawn) ?? actors[0];
    if (actor) this.select(actor);
    this.scene.reveal(actors, event.time);
  }

  /** Backs out of one thing: the help, else a control that has the keys, else the selection. */
  escape(focused) {
    const isHelpOpen = byId("help").open;
    byId("help").open = false;
    if (focused.matches("input, select, summary")) focused.blur();
    else if (!isHelpOpen) this.select(null);
  }

  toggleFollowing() {
    this.scene.isFollowing = !this.scene.isFollowing && Boolean(this.scene.selected?.isDrawn);
  }

  pan(right, down) {
    this.scene.isFollowing = false;
    this.scene.camera.pan(right, down);
  }

  lookFrom(up) {
    this.scene.camera.up = up;
  }

  /** Makes a handler that does something and then shows the result. */
  redrawing(action) {
    return (...details) => {
      action(...details);
      this.requestFrame();
    };
  }

  listenToButtons() {
    const { clock, scene } = this;
    const actions = {
      play: () => clock.toggle(),
      "step-back": () => clock.stepBy(-1),
      "step-on": () => clock.stepBy(1),
      plan: () => this.lookFrom(PLAN),
      side: () => this.lookFrom(SIDE),
      follow: () => this.toggleFollowing(),
      fit: () => scene.fit(),
      "zoom-in": () => scene.camera.zoom(1.5),
      "zoom-out": () => scene.camera.zoom(1 / 1.5),
    };
    for (const [id, action] of Object.entries(actions)) onClick(byId(id), this.redrawing(action));
  }

  listenToKeys() {
    const { clock, scene, log } = this;
    const stride = (event) => (event.shiftKey ? Math.max(1, DURATION / 20 / data.step) : 1);
    const actions = {
      " ": () => clock.toggle(),
      arrowleft: (event) => clock.stepBy(-stride(event)),
      arrowright: (event) => clock.stepBy(stride(event)),
      home: () => clock.stopAt(data.start),
      end: () => clock.stopAt(data.end),
      p: () => log.move(-1),
      n: () => log.move(1),
      "[": () => clock.changeSpeed(-1),
      "]": () => clock.changeSpeed(1),
      "+": () => scene.camera.zoom(1.5),
      "=": () => scene.camera.zoom(1.5),
      "-": () => scene.camera.zoom(1 / 1.5),
      w: () => this.pan(0, 60),
      a: () => this.pan(60, 0),
      s: () => this.pan(0, -60),
      d: () => this.pan(-60, 0),
      0: () => scene.fit(),
      f: () => this.toggleFollowing(),
      v: () => this.lookFrom(scene.camera.up === PLAN ? SIDE : PLAN),
      escape: (event) => this.escape(event.target),
    };
    document.addEventListener("keydown", (event) => {
      const action = actions[event.key.toLowerCase()];
      const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
      // A drop-down list keeps the focus after a choice. It needs only ↑, ↓ and Enter, so the page's keys still work.
      const controls = event.key === " " ? "input, button, summary" : "input";
      if (!action || isShortcut || (event.key !== "Escape" && event.target.matches(controls))) return;
      event.preventDefault();
      this.redrawing(action)(event);
    });
  }

  listenToScene() {
    const { scene } = this;
    listenForGestures(scene.canvas, {
      pan: this.redrawing((right, down) => this.pan(right, down)),
      zoom: this.redrawing((factor, pixel) => scene.camera.zoom(factor, pixel)),
      tap: (pixel) => this.select(scene.pick(pixel, this.clock.time)),
    });
    onResize(scene.canvas, this.redrawing(() => scene.measure()));
    this.requestFrame();
  }

  /** Frames are drawn only on demand, so a paused page costs nothing. */
  requestFrame() {
    if (this.isFrameDue) return;
    this.isFrameDue = true;
    requestAnimationFrame((now) => {
      this.isFrameDue = false;
      this.clock.advance(now);
      this.show(this.clock.time);
      if (this.clock.isPlaying) this.requestFrame();
    });
  }

  show(time) {
    if (!this.scene.world.isEmpty) this.scene.draw(time);
    for (const track of this.tracks) track.moveCursor(time);
    // Text needs a layout, and nobody reads it at the rate of the frames.
    if (this.clock.isPlaying && performance.now() < this.nextReading) return;
    this.nextReading = performance.now() + 100;
    for (const part of [this.log, this.objects, ...this.tracks]) part.show(time);
    setText(byId("time"), formatTime(time));
    this.showButtons();
  }

  showButtons() {
    const { camera, isFollowing, selected } = this.scene;
    byId("play").setAttribute("aria-label", this.clock.isPlaying ? "Pause" : "Play");
    byId("plan").setAttribute("aria-pressed", camera.up === PLAN);
    byId("side").setAttribute("aria-pressed", camera.up === SIDE);
    byId("follow").setAttribute("aria-pressed", isFollowing);
    byId("follow").disabled = !selected?.isDrawn;
  }
}

const viewer = new Viewer();
