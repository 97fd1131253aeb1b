// The scene: what the camera frames, the drawing of one moment, and which object is at a pixel.

/** The bounds of what is drawn of some objects at `time`, but for scenery. */
function boundsAt(actors, time) {
  const bounds = new Bounds();
  for (const actor of actors) {
    const pose = actor.poseAt(time);
    if (!pose) continue;
    for (const shape of pose.style.figures) bounds.addPoints(pose.numbers, pose.start + shape.offset, shape.points);
  }
  return bounds;
}

class Scene {
  camera = new Camera();
  figures = [];
  selected = null;
  isFollowing = false;

  constructor(canvas, backdropCanvas, actors) {
    this.canvas = canvas;
    colourTypes(actors);
    this.cast = actors.filter((actor) => !actor.figureBounds.isEmpty);
    this.scenery = actors.filter((actor) => !actor.sceneryBounds.isEmpty);
    this.changingScenery = this.scenery.filter((actor) => !actor.isStill);
    this.backdrop = new Backdrop(backdropCanvas, this.scenery.filter((actor) => actor.isStill));
    this.action = this.cast.reduce((bounds, actor) => bounds.add(actor.figureBounds), new Bounds());
    this.world = this.scenery.reduce((bounds, actor) => bounds.add(actor.sceneryBounds), new Bounds().add(this.action));
    this.camera.up = this.action.span(SIDE) > this.action.span(PLAN) ? SIDE : PLAN;
  }

  measure() {
    Object.assign(this.camera, { width: this.canvas.clientWidth, height: this.canvas.clientHeight });
  }

  /** Frames all that happens. If that is framed already, frames the scenery too. */
  fit() {
    const isFramed = !this.isFollowing && this.camera.scale === this.camera.scaleFor(this.action);
    this.isFollowing = false;
    this.camera.fit(isFramed || this.action.isEmpty ? this.world : this.action);
  }

  /** Frames all that happens, unless boxes would then be specks. Then it follows one: a `favourite` if it can. */
  chooseFirstView(time, favourites) {
    this.camera.fit(this.action.isEmpty ? this.world : this.action);
    const isBox = (actor) => actor?.mainShape?.kind === "box";
    const boxes = this.cast.filter(isBox).sort((one, other) => one.from - other.from);
    const lead = favourites.find(isBox) ?? boxes.find((actor) => !actor.isStill) ?? boxes[0];
    if (!lead) return;
    const length = Math.max(2.5 * (lead.mainShape.width ?? 0), data.quantum);
    this.camera.scale = Math.min(this.camera.scale, 90 / length);
    // From afar a plain box becomes an arrow, and so is never a speck.
    if (length * this.camera.scale >= 15 || lead.mainShape.isPlain) return;
    this.camera.scale = clamp(this.camera.scaleFor(this.surroundings(lead, boxes, time)), 28 / length, 48 / length);
    this.selected = lead;
    this.isFollowing = true;
  }

  /** Bounds about `lead` that hold its nearest neighbour. */
  surroundings(lead, actors, time) {
    const centre = lead.positionAt(time) ?? this.action.centre;
    const offsets = actors
      .filter((actor) => actor !== lead)
      .map((actor) => (actor.positionAt(time) ?? centre).map((value, axis) => value - centre[axis]))
      .sort((one, other) => Math.hypot(...one) - Math.hypot(...other));
    const reach = offsets[0] ?? [0, 0, 0];
    return new Bounds().addPoints([...reach, ...reach.map((value) => -value)], 0, 2);
  }

  /** Brings the selected object into sight, if it is not. */
  revealSelected(time) {
    const position = this.selected?.positionAt(time);
    if (!position) return;
    const isScenery = this.selected.figureBounds.isEmpty;
    const bounds = isScenery ? this.selected.sceneryBounds : { low: position, high: position };
    if (!this.camera.sees(bounds, -20)) this.camera.centre = position;
  }

  /** Centres some objects as they are at `time`, or all if none of them is drawn, at `scale` or as near as they fit. */
  frame(actors, time, scale) {
    const drawn = actors.filter((actor) => !actor.figureBounds.isEmpty);
    const bounds = boundsAt(drawn.length > 0 ? drawn : this.cast, time);
    if (bounds.isEmpty) return;
    this.isFollowing = false;
    this.camera.centre = bounds.centre;
    const isOnePoint = bounds.span(0) === 0 && bounds.span(this.camera.up) === 0;
    this.camera.scale = isOnePoint ? scale : Math.min(scale, this.camera.scaleFor(bounds));
  }

  /** Frames some objects, unless all of them are in sight. */
  reveal(actors, time) {
    if (this.isFollowing) this.camera.centre = this.selected.positionAt(time) ?? this.camera.centre;
    const isHidden = (actor) => {
      const bounds = boundsAt([actor], time);
      return !bounds.isEmpty && !this.camera.sees(bounds, -20);
    };
    if (actors.some(isHidden)) this.frame(actors, time, this.camera.scale);
  }

  draw(time) {
    const { camera, selected } = this;
    if (this.isFollowing) camera.centre = selected.positionAt(time) ?? camera.centre;
    const context = prepareCanvas(this.canvas, camera.width, camera.height);
    this.backdrop.show(camera, time);
    drawFigures(context, figuresOf(this.changingScenery, "scenery", time, camera));
    this.figures = figuresOf(this.cast, "figures", time, camera);
    drawLeaders(context, spreadSymbols(context, this.figures, camera, time));
    if (selected) this.drawSelection(context, time);
    drawFigures(context, this.figures);
    this.labels = new Labels(context, camera, this.figures, time);
    this.labels.draw(selected);
    drawScaleBar(context, camera);
  }

  drawSelection(context, time) {
    const own = this.figures.filter((figure) => figure.actor === this.selected);
    const main = mainFigures(own).get(this.selected);
    if (main?.isCompact) this.drawTrail(context, this.selected, time);
    const outlined = main?.isCompact ? [main] : main ? own : figuresOf([this.selected], "scenery", time, this.camera);
    for (const figure of outlined) {
      tracePath(context, figure.corners, figure.isClosed);
      if (figure.shape.kind === "symbol") {
        context.beginPath();
        context.arc(figure.corners[0], figure.corners[1], symbolReach(figure.shape) + 3, 0, 2 * Math.PI);
      }
      strokePath(context, "#6fb1ffa0", figure.shape.scenery ? 2 : 6 + 2 * figure.halfWidth);
    }
  }

  /** The way that an object has come, back to its last jump. */
  drawTrail(context, actor, time) {
    const { camera } = this;
    const pose = actor.poseAt(time);
    const last = actor.keyAt(time);
    context.beginPath();
    const lineTo = (numbers, at) => context.lineTo(camera.x(numbers[at]), camera.y(numbers[at + camera.up]));
    lineTo(pose.numbers, pose.start);
    for (let key = last; key >= Math.max(0, last - 1500); key--) {
      if (key < last && (!actor.hasLikeSuccessor(key) || actor.jumpsAfter(key))) break;
      lineTo(actor.numbers, actor.starts[key]);
    }
    strokePath(context, "#6fb1ffc0", 1.5);
  }

  /** The object at a pixel. Lines go before the areas that they cross, and scenery comes last. */
  pick({ x, y }, time) {
    const nearest = (figures, reach) => {
      const near = figures.filter((figure) => figure.isNear(x, y, x, y, reach + 1));
      const hits = near.map((figure) => ({ actor: figure.actor, distance: figure.distanceTo(x, y) })).reverse();
      return hits.filter((hit) => hit.distance <= reach).sort((one, other) => one.distance - other.distance)[0]?.actor;
    };
    return (
      nearest(this.figures.filter((figure) => figure.isCompact), 6) ??
      nearest(this.figures.filter((figure) => !figure.isClosed), 6) ??
      nearest(this.figures, 4) ??
      nearest(figuresOf(this.scenery, "scenery", time, this.camera), 2) ??
      null
    );
  }
}
