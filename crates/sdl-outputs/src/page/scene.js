// The scene: where each object is at a given time, and how it is drawn, named and picked.
// Points become pixels here, in double precision, so a canvas never meets coordinates of the size of UTM's.

/** Which of a point's three numbers goes up the screen. */
const PLAN = 1;
const SIDE = 2;

/** The least and greatest x, y and z of some points. */
class Bounds {
  low = [Infinity, Infinity, Infinity];
  high = [-Infinity, -Infinity, -Infinity];

  addPoints(numbers, start, count) {
    for (let index = 0; index < 3 * count; index++) {
      const value = numbers[start + index];
      const axis = index % 3;
      if (value < this.low[axis]) this.low[axis] = value;
      if (value > this.high[axis]) this.high[axis] = value;
    }
    return this;
  }

  add(other) {
    return other.isEmpty ? this : this.addPoints([...other.low, ...other.high], 0, 2);
  }

  get isEmpty() {
    return this.low[0] > this.high[0];
  }

  get centre() {
    return this.low.map((low, axis) => (this.isEmpty ? 0 : (low + this.high[axis]) / 2));
  }

  span(axis) {
    return this.isEmpty ? 0 : this.high[axis] - this.low[axis];
  }
}

/** Each style's shapes, with where their points begin among a key's numbers. */
const STYLES = data.styles.map((shapes) => {
  let size = 0;
  const placed = shapes.map((shape) => {
    const offset = size;
    size += 3 * shape.points;
    return { ...shape, offset, outline: shape.path ? new Path2D(shape.path) : null };
  });
  const drawn = placed.filter((shape) => shape.points > 0);
  return { size, scenery: drawn.filter((shape) => shape.scenery), figures: drawn.filter((shape) => !shape.scenery) };
});

/** Far less than a step, and far more than the error of rounding a time. */
const INSTANT = data.step * 1e-4;

/** An object of the run, with its history. */
class Actor {
  constructor({ id, name, type, from, to, keys, fields }) {
    Object.assign(this, { id, name, type, from, to, changes: fields });
    this.figureBounds = new Bounds();
    this.sceneryBounds = new Bounds();
    this.indexKeys(keys);
    this.decodeKeys(keys);
    // An object may live for a while before it has a shape.
    this.appears = Math.max(from, ((this.steps[0] ?? 0) - 0.5) * data.step);
    this.pose = { style: null, numbers: null, start: 0 };
    this.blend = [];
    this.labelSide = 0;
    this.knownFields = { count: 0, texts: new Map() };
  }

  /** Finds each key's step and style, and where its numbers will begin. */
  indexKeys(keys) {
    let count = 0;
    for (let at = 0; at < keys.length; at += 2 + STYLES[keys[at + 1]].size) count++;
    this.steps = new Float64Array(count);
    this.styles = new Uint32Array(count);
    this.starts = new Uint32Array(count + 1);
    for (let key = 0; key < count; key++) {
      const at = this.starts[key] + 2 * key;
      this.steps[key] = (key > 0 ? this.steps[key - 1] : 0) + keys[at];
      this.styles[key] = keys[at + 1];
      this.starts[key + 1] = this.starts[key] + STYLES[keys[at + 1]].size;
    }
  }

  /** Adds up the differences into metres. */
  decodeKeys(keys) {
    const numbers = (this.numbers = new Float64Array(this.starts[this.steps.length]));
    const quanta = [];
    for (let key = 0, known = 0; key < this.steps.length; key++) {
      const { size, figures, scenery } = this.styleOf(key);
      const start = this.starts[key];
      for (let index = 0; index < size; index++) {
        quanta[index] = (index < known ? quanta[index] : 0) + keys[start + 2 * key + 2 + index];
        numbers[start + index] = quanta[index] * data.quantum;
      }
      known = size;
      for (const shape of figures) this.figureBounds.addPoints(numbers, start + shape.offset, shape.points);
      for (const shape of scenery) this.sceneryBounds.addPoints(numbers, start + shape.offset, shape.points);
    }
  }

  styleOf(key) {
    return STYLES[this.styles[key]];
  }

  get isDrawn() {
    return this.numbers.length > 0;
  }

  get isStill() {
    return this.steps.length === 1;
  }

  /** The shape that stands for the object when it first appears. */
  get mainShape() {
    return this.isDrawn ? (this.styleOf(0).figures[0] ?? this.styleOf(0).scenery[0]) : undefined;
  }

  livesAt(time) {
    return time >= this.from - INSTANT && (this.to === null || time <= this.to + INSTANT);
  }

  keyAt(time) {
    const step = (time + INSTANT) / data.step;
    return Math.max(0, countLeading(this.steps.length, (key) => this.steps[key] <= step) - 1);
  }

  /** The style and the points at `time`, or null if nothing is drawn then. The next call overwrites the result. */
  poseAt(time) {
    if (!this.isDrawn || !this.livesAt(time) || time < this.appears - INSTANT) return null;
    const key = this.keyAt(time);
    const { pose, numbers } = this;
    pose.style = this.styleOf(key);
    pose.numbers = numbers;
    pose.start = this.starts[key];
    const { size } = pose.style;
    const share = this.shareOfNextKey(key, time / data.step);
    if (share > 0) {
      for (let index = 0, at = pose.start; index < size; index++, at++) {
        this.blend[index] = numbers[at] + share * (numbers[at + size] - numbers[at]);
      }
      pose.numbers = this.blend;
      pose.start = 0;
    }
    return size > 0 ? pose : null;
  }

  /** A key is stored only after a change, so the motion towards it began at the sample before it at the earliest. */
  shareOfNextKey(key, step) {
    if (!this.hasLikeSuccessor(key) || this.jumpsAfter(key)) return 0;
    const end = this.steps[key + 1];
    const begin = Math.max(this.steps[key], end - data.interval);
    return end > begin ? (step - begin) / (end - begin) : 0;
  }

  hasLikeSuccessor(key) {
    return key >= 0 && key + 1 < this.steps.length && this.styleOf(key).size === this.styleOf(key + 1).size;
  }

  /** How far the first point moves from this key to the next. */
  strideAfter(key) {
    if (!this.hasLikeSuccessor(key)) return 0;
    const change = (axis) => this.numbers[this.starts[key + 1] + axis] - this.numbers[this.starts[key] + axis];
    return Math.sqrt(change(0) ** 2 + change(1) ** 2 + change(2) ** 2);
  }

  /** Whether the object was put somewhere else, and so must not be seen to glide there. */
  jumpsAfter(key) {
    return this.strideAfter(key) > 5 * Math.max(this.strideAfter(key - 1), this.strideAfter(key + 1), data.quantum);
  }

  /** The middle of the main shape, at the moment of the object's life that is nearest to `time`. */
  positionAt(time) {
    const pose = this.poseAt(clamp(time, this.appears, this.to ?? Infinity));
    if (!pose) return null;
    const shape = pose.style.figures[0] ?? pose.style.scenery[0];
    return new Bounds().addPoints(pose.numbers, pose.start + shape.offset, shape.points).centre;
  }

  /** Pairs of a field's name and its text. Playing forwards reads each change once. */
  fieldsAt(time) {
    const step = (time + INSTANT) / data.step;
    const count = Math.max(1, countLeading(this.changes.length, (index) => this.changes[index][0] <= step));
    if (count < this.knownFields.count) this.knownFields = { count: 0, texts: new Map() };
    for (const [, change] of this.changes.slice(this.knownFields.count, count)) {
      for (const [name, text] of Object.entries(change)) this.knownFields.texts.set(name, text);
    }
    this.knownFields.count = count;
    return [...this.knownFields.texts];
  }
}

/** What is looked at, from where, and how large. `scale` is in pixels to the metre. */
class Camera {
  centre = [0, 0, 0];
  scale = 10;
  up = PLAN;
  width = 1;
  height = 1;

  x(metres) {
    return this.width / 2 + (metres - this.centre[0]) * this.scale;
  }

  y(metres) {
    return this.height / 2 - (metres - this.centre[this.up]) * this.scale;
  }

  pan(right, down) {
    this.centre[0] -= right / this.scale;
    this.centre[this.up] += down / this.scale;
  }

  /** Zooms so that what is at the given pixel stays there. */
  zoom(factor, { x, y } = { x: this.width / 2, y: this.height / 2 }) {
    this.pan(this.width / 2 - x, this.height / 2 - y);
    this.scale = clamp(this.scale * factor, 1e-12, 100 / data.quantum);
    this.pan(x - this.width / 2, y - this.height / 2);
  }

  /** The scale at which `bounds` fill the view, but for a margin for symbols, names and buttons. */
  scaleFor(bounds) {
    const room = (pixels) => Math.max(pixels - 110, pixels / 2);
    const scale = Math.min(room(this.width) / bounds.span(0), room(this.height) / bounds.span(this.up));
    return Number.isFinite(scale) ? scale : 20;
  }

  fit(bounds) {
    this.centre = bounds.centre;
    this.scale = this.scaleFor(bounds);
  }

  sees({ low, high }, margin = 60) {
    const isAcross = this.x(high[0]) > -margin && this.x(low[0]) < this.width + margin;
    return isAcross && this.y(low[this.up]) > -margin && this.y(high[this.up]) < this.height + margin;
  }
}

/** A shape of an object as it lies on the screen: its `corners`, as x and y in turn, and the rectangle around them. */
class Figure {
  constructor(actor, shape, { numbers, start }, camera) {
    this.actor = actor;
    this.shape = shape;
    this.scale = camera.scale;
    this.corners = [];
    for (let point = 0, at = start + shape.offset; point < shape.points; point++, at += 3) {
      this.corners.push(camera.x(numbers[at]), camera.y(numbers[at + camera.up]));
    }
    if (shape.kind === "box") {
      this.corners = (camera.up === PLAN ? boxFromAbove : boxFromSide)(this.corners, shape, camera.scale);
    }
    this.measure(shape.kind === "symbol" ? symbolReach(shape) : 0);
  }

  measure(reach) {
    this.left = this.top = Infinity;
    this.right = this.bottom = -Infinity;
    for (let at = 0; at < this.corners.length; at += 2) {
      this.left = Math.min(this.left, this.corners[at] - reach);
      this.right = Math.max(this.right, this.corners[at] + reach);
      this.top = Math.min(this.top, this.corners[at + 1] - reach);
      this.bottom = Math.max(this.bottom, this.corners[at + 1] + reach);
    }
  }

  get isCompact() {
    return this.shape.kind === "box" || this.shape.kind === "symbol";
  }

  get isClosed() {
    return this.shape.kind === "box" || this.shape.kind === "area";
  }

  /** Half the thickness of a line that has a true width. */
  get halfWidth() {
    return this.shape.kind === "line" ? ((this.shape.width ?? 0) * this.scale) / 2 : 0;
  }

  isNear(left, top, right, bottom, margin) {
    const reach = margin + this.halfWidth;
    return this.right > left - reach && this.left < right + reach && this.bottom > top - reach && this.top < bottom + reach;
  }

  /** In pixels, and 0 inside. */
  distanceTo(x, y) {
    const { corners } = this;
    if (this.shape.kind === "symbol") {
      return Math.max(0, Math.hypot(x - corners[0], y - corners[1]) - symbolReach(this.shape));
    }
    let [least, isInside] = [Infinity, false];
    for (let at = 0; at < corners.length - (this.isClosed ? 0 : 2); at += 2) {
      const next = (at + 2) % corners.length;
      const [fromX, fromY, toX, toY] = [corners[at] - x, corners[at + 1] - y, corners[next] - x, corners[next + 1] - y];
      const [alongX, alongY] = [toX - fromX, toY - fromY];
      const share = clamp(-(fromX * alongX + fromY * alongY) / (alongX ** 2 + alongY ** 2 || 1), 0, 1);
      least = Math.min(least, Math.hypot(fromX + share * alongX, fromY + share * alongY));
      if (fromY > 0 !== toY > 0 && fromX - (fromY * alongX) / alongY > 0) isInside = !isInside;
    }
    return isInside && this.isClosed ? 0 : Math.max(0, least - this.halfWidth);
  }
}

/** How far a symbol reaches from its point, in pixels. A Path2D does not tell its size, so it is probed, once. */
function symbolReach(shape) {
  if (shape.reach) return shape.reach;
  const context = (symbolReach.context ??= document.createElement("canvas").getContext("2d"));
  context.lineWidth = 3;
  const directions = [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]];
  const touches = (reach) => directions.some(([x, y]) => context.isPointInStroke(shape.outline, x * reach, y * reach));
  shape.reach = shape.outline ? 30 : 4;
  while (shape.reach > 4 && !touches(shape.reach)) shape.reach -= 2;
  return shape.reach;
}

/** A box's corners, from its rear left round by its front. */
function boxFromAbove([rearX, rearY, frontX, frontY], shape, scale) {
  const length = Math.hypot(frontX - rearX, frontY - rearY);
  const [cos, sin] = length > 0 ? [(frontX - rearX) / length, (frontY - rearY) / length] : [1, 0];
  const [x, y] = [(rearX + frontX) / 2, (rearY + frontY) / 2];
  const [ahead, aside] = [Math.max(length, 6) / 2, Math.max((shape.width ?? 0) * scale, 4) / 2];
  return [
    x - ahead * cos + aside * sin, y - ahead * sin - aside * cos,
    x + ahead * cos + aside * sin, y + ahead * sin - aside * cos,
    x + ahead * cos - aside * sin, y + ahead * sin + aside * cos,
    x - ahead * cos - aside * sin, y - ahead * sin + aside * cos,
  ];
}

/** A box stands on its points. One that heads north or south shows its width. */
function boxFromSide([rearX, rearY, frontX, frontY], shape, scale) {
  const middle = (rearX + frontX) / 2;
  const ahead = (Math.max(Math.abs(frontX - rearX), (shape.width ?? 0) * scale, 6) / 2) * (frontX < rearX ? -1 : 1);
  const height = Math.max((shape.height ?? 0) * scale, 4);
  return [middle - ahead, rearY - height, middle + ahead, frontY - height, middle + ahead, frontY, middle - ahead, rearY];
}

function tracePath(context, corners, isClosed) {
  context.beginPath();
  for (let at = 0; at < corners.length; at += 2) context.lineTo(corners[at], corners[at + 1]);
  if (isClosed) context.closePath();
}

function strokePath(context, colour, width, dashes = null) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  if (dashes) context.setLineDash(dashes);
  context.stroke();
  if (dashes) context.setLineDash([]);
}

function fillPath(context, colour) {
  context.fillStyle = colour;
  context.fill();
}

const lineColour = (shape) => shape.stroke ?? shape.fill ?? COLOURS.ink;
const thinDashes = (shape) => (shape.dashed ? [7, 5] : null);

/** How each kind of shape is drawn, from the lowest layer to the highest. */
const PAINTERS = {
  area(context, { shape, corners }) {
    tracePath(context, corners, true);
    if (shape.fill) fillPath(context, shape.fill);
    // An edge in the colour of the fill closes the seams between neighbours, and keeps a distant road in sight.
    strokePath(context, lineColour(shape), shape.stroke && !shape.scenery ? 1.5 : 1, thinDashes(shape));
  },

  line(context, { shape, corners, scale }) {
    tracePath(context, corners, false);
    if (!shape.width) return strokePath(context, lineColour(shape), shape.scenery ? 1 : 1.5, thinDashes(shape));
    // From afar, marks of a true width fade, or they would hide their road.
    const width = shape.width * scale;
    if (shape.scenery && width < 0.04) return;
    if (shape.scenery) context.globalAlpha = Math.min(1, width * 2);
    const dash = Math.max(3 * scale, 2 * width);
    const dashes = shape.dashed && dash > 1 ? [dash, 1.5 * dash] : null;
    strokePath(context, lineColour(shape), Math.max(width, shape.scenery ? 1 : 3), dashes);
    context.globalAlpha = 1;
  },

  spring(context, { shape, corners: [fromX, fromY, toX, toY] }) {
    const [alongX, alongY] = [toX - fromX, toY - fromY];
    const length = Math.hypot(alongX, alongY) || 1;
    const [turns, swing] = [12, Math.min(9, length / 14) / length];
    context.beginPath();
    const lineTo = (share, side) =>
      context.lineTo(fromX + share * alongX - side * alongY, fromY + share * alongY + side * alongX);
    lineTo(0, 0);
    lineTo(0.15, 0);
    for (let turn = 0; turn < turns; turn++) lineTo(0.15 + (0.7 * (turn + 0.5)) / turns, turn % 2 ? swing : -swing);
    lineTo(0.85, 0);
    lineTo(1, 0);
    strokePath(context, lineColour(shape), length < 80 ? 1 : 1.5, thinDashes(shape));
  },

  box(context, { shape, corners }) {
    tracePath(context, corners, true);
    if (shape.fill) fillPath(context, shape.fill);
    const length = Math.hypot(corners[2] - corners[0], corners[3] - corners[1]);
    if (length < 9 && shape.fill) return;
    strokePath(context, shape.stroke ?? "#00000080", 1, thinDashes(shape));
    drawFrontMark(context, corners, length, shape.stroke ?? "#00000080");
  },

  symbol(context, { shape, corners: [x, y] }) {
    context.save();
    context.translate(x, y);
    Object.assign(context, { fillStyle: shape.fill ?? "transparent", strokeStyle: shape.stroke ?? "transparent" });
    context.lineWidth = 1.25;
    context.setLineDash(shape.dashed ? [3, 2] : []);
    if (shape.outline) {
      context.fill(shape.outline);
      context.stroke(shape.outline);
    }
    if (shape.text) {
      Object.assign(context, { font: "bold 9px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
      context.fillStyle = shape.stroke ?? COLOURS.ink;
      context.fillText(shape.text, 0, 0.5);
    }
    context.restore();
  },
};
const LAYERS = Object.keys(PAINTERS);

/** An arrowhead just behind a box's front. */
function drawFrontMark(context, [rearX, rearY, leftX, leftY, rightX, rightY], length, colour) {
  const depth = Math.min(0.3, (0.5 * Math.hypot(rightX - leftX, rightY - leftY)) / length);
  const lineTo = (back, across) =>
    context.lineTo(
      leftX + back * (rearX - leftX) + across * (rightX - leftX),
      leftY + back * (rearY - leftY) + across * (rightY - leftY),
    );
  context.beginPath();
  lineTo(0.3 * depth, 0.5);
  lineTo(1.3 * depth, 0.2);
  lineTo(1.3 * depth, 0.8);
  fillPath(context, colour);
}

/** The "figures" or the "scenery" of some actors that `camera` sees at `time`, in the order of drawing. */
function figuresOf(actors, part, time, camera) {
  const layers = Object.fromEntries(LAYERS.map((kind) => [kind, []]));
  for (const actor of actors) {
    const pose = camera.sees(part === "scenery" ? actor.sceneryBounds : actor.figureBounds, 200) && actor.poseAt(time);
    if (!pose) continue;
    for (const shape of pose.style[part]) {
      const figure = new Figure(actor, shape, pose, camera);
      if (figure.isNear(0, 0, camera.width, camera.height, 10)) layers[shape.kind].push(figure);
    }
  }
  return Object.values(layers).flat();
}

function drawFigures(context, figures) {
  for (const figure of figures) PAINTERS[figure.shape.kind](context, figure);
}

/** Of each object's figures, the one that stands for it: the widest in its highest layer, such as a symbol's frame. */
function mainFigures(figures) {
  const main = new Map();
  for (const figure of figures) {
    const rival = main.get(figure.actor);
    const isWider = () => figure.right - figure.left > rival.right - rival.left;
    if (rival?.shape.kind !== figure.shape.kind || isWider()) main.set(figure.actor, figure);
  }
  return main;
}

/** The grid and the scale bar share a round length, in metres. */
const gridStep = (camera) => roundStep(60 / camera.scale);

function drawGrid(context, camera) {
  const { centre, width, height, scale, up } = camera;
  const lines = (middle, pixels) =>
    multiplesBetween(middle - pixels / 2 / scale, middle + pixels / 2 / scale, gridStep(camera));
  context.fillStyle = "#1d27330f";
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
    return [era, this.view.up, this.view.width, this.view.height, devicePixelRatio].join();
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

/** Names the figures that have room for it. */
class Labels {
  /** When more objects of one type are in sight, they are a crowd, whose names would only hide it. */
  static CROWD = 12;
  static HEIGHT = 16;

  constructor(context, camera, figures) {
    Object.assign(this, { context, camera, figures });
    this.taken = figures.filter((figure) => figure.isCompact);
  }

  draw(selected) {
    Object.assign(this.context, { font: LABEL_FONT, textAlign: "left", textBaseline: "middle" });
    const named = mainFigures(this.figures);
    if (named.has(selected)) this.drawLabel(named.get(selected), true);
    for (const group of groupBy([...named.values()].reverse(), (figure) => figure.actor.type).values()) {
      if (group.length > Labels.CROWD) continue;
      for (const figure of group) {
        if (figure.actor !== selected && this.deservesName(figure)) this.drawLabel(figure, false);
      }
    }
  }

  /** A name would hide a short line, such as a stop line, and beside a heap of symbols it could be any one's. */
  deservesName(figure) {
    const { actor, left, top, right, bottom } = figure;
    if (!figure.isCompact) return Math.max(right - left, bottom - top) > 60;
    const touches = (other) => other.actor && other.actor !== actor && other.isNear(left, top, right, bottom, -2);
    return figure.shape.kind === "box" || new Set(this.taken.filter(touches).map((other) => other.actor)).size < 2;
  }

  drawLabel(figure, isSelected) {
    const { context } = this;
    const text = shorten(context, figure.actor.name, 180);
    const places = this.placesBeside(figure, context.measureText(text).width + 8);
    // The side that it had last comes first, so that a name does not hop about.
    const side = [figure.actor.labelSide, 0, 1, 2, 3].find((index) => this.isFree(places[index]));
    if (side === undefined && !isSelected) return;
    figure.actor.labelSide = side ?? 0;
    const place = places[figure.actor.labelSide];
    this.taken.push(place);
    context.beginPath();
    context.roundRect(place.left, place.top, place.right - place.left, Labels.HEIGHT, 4);
    fillPath(context, isSelected ? COLOURS.accent : "#ffffffd8");
    context.fillStyle = isSelected ? "white" : COLOURS.ink;
    context.fillText(text, place.left + 4, place.top + Labels.HEIGHT / 2 + 0.5);
  }

  /** Rectangles above, below, to the right and to the left. */
  placesBeside(figure, width) {
    const { left, top, right, bottom } = figure.isCompact ? figure : this.anchorOf(figure);
    const [x, y] = [(left + right - width) / 2, (top + bottom - Labels.HEIGHT) / 2];
    const corners = [[x, top - 5 - Labels.HEIGHT], [x, bottom + 5], [right + 5, y], [left - 5 - width, y]];
    return corners.map(([left, top]) => ({ left, top, right: left + width, bottom: top + Labels.HEIGHT }));
  }

  /** A spring is named at its middle, and a line or an area at its highest corner in sight. */
  anchorOf({ shape, corners, left, top, right, bottom }) {
    let [x, y] = [(left + right) / 2, (top + bottom) / 2];
    if (shape.kind === "spring") return { left: x - 9, right: x + 9, top: y - 9, bottom: y + 9 };
    for (let at = 0, highest = Infinity; at < corners.length; at += 2) {
      const isInSight = corners[at] > 0 && corners[at] < this.camera.width && corners[at + 1] > 0;
      if (isInSight && corners[at + 1] < highest) [x, y, highest] = [corners[at], corners[at + 1], corners[at + 1]];
    }
    return { left: x, right: x, top: y, bottom: y };
  }

  isFree({ left, top, right, bottom }) {
    const overlaps = (other) => other.left < right && other.right > left && other.top < bottom && other.bottom > top;
    const isInSight = left >= 0 && top >= 0 && right <= this.camera.width && bottom <= this.camera.height;
    return isInSight && !this.taken.some(overlaps);
  }
}

class Scene {
  camera = new Camera();
  figures = [];
  selected = null;
  isFollowing = false;

  constructor(canvas, backdropCanvas, actors) {
    this.canvas = canvas;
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
    if (length * this.camera.scale >= 15) return;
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

  draw(time) {
    const { camera, selected } = this;
    if (this.isFollowing) camera.centre = selected.positionAt(time) ?? camera.centre;
    const context = prepareCanvas(this.canvas, camera.width, camera.height);
    this.backdrop.show(camera, time);
    drawFigures(context, figuresOf(this.changingScenery, "scenery", time, camera));
    this.figures = figuresOf(this.cast, "figures", time, camera);
    if (selected) this.drawSelection(context, time);
    drawFigures(context, this.figures);
    new Labels(context, camera, this.figures).draw(selected);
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
