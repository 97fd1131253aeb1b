// What lies under and around the action: the grid, the scale bar, and the scenery that stands still.

/** The grid and the scale bar share a round length, in metres. */
const gridStep = (camera) => roundStep(60 / camera.scale);

function drawGrid(context, camera) {
  const { centre, width, height, scale, up } = camera;
  const lines = (middle, pixels) =>
    multiplesBetween(middle - pixels / 2 / scale, middle + pixels / 2 / scale, gridStep(camera));
  context.fillStyle = `${COLOURS.ink}10`;
  for (const x of lines(centre[0], width)) context.fillRect(Math.round(camera.x(x)), 0, 1, height);
  for (const y of lines(centre[up], height)) context.fillRect(0, Math.round(camera.y(y)), width, 1);
}

function drawHaloedText(context, text, x, y, colour) {
  Object.assign(context, { strokeStyle: COLOURS.ground, lineWidth: 3, fillStyle: colour });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
}

function drawScaleBar(context, camera) {
  const metres = gridStep(camera);
  const [size, unit] = metres >= 1000 ? [1000, "km"] : metres >= 0.1 ? [1, "m"] : [0.001, "mm"];
  const [left, right, y] = [14.5, crisp(14 + metres * camera.scale), crisp(camera.height - 14)];
  tracePath(context, [left, y - 5, left, y, right, y, right, y - 5], false);
  strokePath(context, COLOURS.ground, 3);
  strokePath(context, COLOURS.ink, 1);
  Object.assign(context, { font: SMALL_FONT, textAlign: "center", textBaseline: "bottom" });
  drawHaloedText(context, `${formatNumber(metres / size)} ${unit}`, (left + right) / 2, y - 3, COLOURS.ink);
  context.textAlign = "right";
  drawHaloedText(context, camera.up === PLAN ? "x →  y ↑" : "x →  z ↑", camera.width - 12, y + 2, COLOURS.muted);
}

/**
 * The grid and the scenery that stands still. They are on a canvas of their own, under the scene's and wider than it,
 * so that the browser can shift it instead of the page drawing a town for each frame.
 */
class Backdrop {
  static MARGIN = 256;
  /** In milliseconds: a drawing that takes longer than SLOW is put off until the zoom has rested for REST. */
  static SLOW = 8;
  static REST = 120;
  camera = null;
  cost = 0;

  constructor(canvas, actors) {
    Object.assign(this, { canvas, actors });
    const moments = (actor) => [actor.appears - INSTANT, (actor.to ?? Infinity) + INSTANT];
    this.changes = Float64Array.from(new Set(actors.flatMap(moments))).sort();
  }

  show(view, time) {
    Object.assign(this, { view, time });
    if (this.state !== this.wantedState() || !this.covers(view)) this.paint();
    else if (view.scale !== this.latestScale) this.rescale();
    this.latestScale = view.scale;
    this.place();
  }

  /** All that the drawing depends on, but for the camera's centre and scale. */
  wantedState() {
    const era = countLeading(this.changes.length, (index) => this.changes[index] <= this.time);
    return [era, this.view.up, this.view.width, this.view.height, devicePixelRatio, DARK_SCHEME.matches].join();
  }

  /** Where the canvas belongs in `view`, and how much it is stretched there. */
  placeIn(view) {
    const { centre, scale, width, height } = this.camera;
    const stretch = view.scale / scale;
    const [x, y] = [view.x(centre[0]), view.y(centre[view.up])];
    return { left: x - (stretch * width) / 2, top: y - (stretch * height) / 2, stretch };
  }

  covers(view) {
    const { left, top, stretch } = this.placeIn(view);
    const [right, bottom] = [left + stretch * this.camera.width, top + stretch * this.camera.height];
    return stretch < 4 && left <= 0 && top <= 0 && right >= view.width && bottom >= view.height;
  }

  rescale() {
    clearTimeout(this.timer);
    if (this.cost < Backdrop.SLOW) this.paint();
    else this.timer = setTimeout(() => this.paint(), Backdrop.REST);
  }

  paint() {
    const { view, canvas } = this;
    const began = performance.now();
    const [width, height] = [view.width + 2 * Backdrop.MARGIN, view.height + 2 * Backdrop.MARGIN];
    this.camera = Object.assign(new Camera(), view, { centre: [...view.centre], width, height });
    this.state = this.wantedState();
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
    const context = prepareCanvas(canvas, width, height);
    drawGrid(context, this.camera);
    drawFigures(context, figuresOf(this.actors, "scenery", this.time, this.camera));
    this.cost = performance.now() - began;
    this.place();
  }

  place() {
    const { left, top, stretch } = this.placeIn(this.view);
    // Whole pixels keep it sharp.
    const [x, y] = [left, top].map((pixels) => Math.round(pixels * devicePixelRatio) / devicePixelRatio);
    this.canvas.style.transform = `translate(${x}px, ${y}px) scale(${stretch})`;
  }
}
