// The camera, and shapes as they lie on the screen.
// Points become pixels here, in double precision, so a canvas never meets coordinates of the size of UTM's.

/** Which of a point's three numbers goes up the screen. */
const PLAN = 1;
const SIDE = 2;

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
    if (shape.isPlain) this.course = courseOf(numbers, start + shape.offset, camera.up);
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

/** The angle on the screen at which a plain box moves, or null if it stands still or moves along the line of sight. */
function courseOf(numbers, at, up) {
  const ahead = (axis) => numbers[at + 6 + axis] - (numbers[at + axis] + numbers[at + 3 + axis]) / 2;
  // Rounding alone can put the third point one quantum from the centre along each axis.
  return Math.hypot(ahead(0), ahead(up)) > 1.5 * data.quantum ? Math.atan2(-ahead(up), ahead(0)) : null;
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
