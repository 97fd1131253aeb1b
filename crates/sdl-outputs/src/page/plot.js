// Scales, axes and markers, for the plots of both pages.

/** The least of 1, 2, 5, 10, 20 and so on that is at least `size`. */
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((factor) => power * factor >= size) ?? 10);
}

function multiplesBetween(low, high, step) {
  const first = Math.ceil(low / step - 1e-9);
  const count = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length: count < 1000 ? count : 0 }, (_, index) => (first + index) * step);
}

/** A range that holds all the numbers among `values`, with a `margin` as a share of it. It is never empty. */
function rangeOf(values, margin) {
  let [low, high] = [Infinity, -Infinity];
  for (const value of values) {
    if (value === null) continue;
    low = Math.min(low, value);
    high = Math.max(high, value);
  }
  if (low > high) return [0, 1];
  const isFlat = high - low <= Math.abs(high) * 1e-10;
  const room = isFlat ? Math.abs(high) / 10 || 1 : (high - low) * margin;
  return [low - room, high + room];
}

/** Maps numbers to the pixels between `from` and `to`. */
class LinearScale {
  constructor([low, high], from, to) {
    Object.assign(this, { low, high, from, to });
  }

  pixel(value) {
    return this.from + ((value - this.low) / (this.high - this.low)) * (this.to - this.from);
  }

  value(pixel) {
    return this.low + ((pixel - this.from) / (this.to - this.from)) * (this.high - this.low);
  }

  /** Round values at least `spacing` pixels apart, but two of them if at all possible. */
  ticks(spacing) {
    const count = Math.max(1, Math.abs(this.to - this.from) / spacing);
    const every = (parts) => multiplesBetween(this.low, this.high, roundStep((this.high - this.low) / parts));
    const values = [count, count * 1.5, count * 2].map(every).find((found) => found.length > 1) ?? every(count * 2);
    return values.map((value) => ({ pixel: this.pixel(value), label: formatNumber(value, 11) }));
  }
}

/** Gives each of some values an equal band of the pixels between `from` and `to`. */
class CategoryScale {
  constructor(categories, from, to) {
    this.band = (to - from) / categories.length;
    this.pixels = new Map(categories.map((category, index) => [category, from + (index + 0.5) * this.band]));
  }

  pixel(category) {
    return this.pixels.get(category);
  }

  ticks(spacing) {
    const stride = Math.ceil(spacing / 2 / Math.abs(this.band));
    return [...this.pixels]
      .filter((_, index) => index % stride === 0)
      .map(([category, pixel]) => ({ pixel, label: String(category), room: Math.abs(this.band) * stride - 6 }));
  }
}

function strokeSegment(context, fromX, fromY, toX, toY) {
  context.beginPath();
  context.moveTo(fromX, fromY);
  context.lineTo(toX, toY);
  context.stroke();
}

/** The middle of a pixel, where a thin line is sharp. */
const crisp = (pixel) => Math.floor(pixel) + 0.5;

function shorten(context, text, room) {
  if (context.measureText(text).width <= room) return text;
  const fits = (length) => context.measureText(`${text.slice(0, length + 1)}…`).width <= room;
  return `${text.slice(0, countLeading(text.length, fits))}…`;
}

function useAxisStyle(context, textAlign, textBaseline) {
  const style = { font: SMALL_FONT, fillStyle: COLOURS.muted, strokeStyle: COLOURS.grid, lineWidth: 1 };
  Object.assign(context, style, { textAlign, textBaseline });
}

/** Upright grid lines across a `frame` of {left, right, top, bottom}, with labels below it. */
function drawHorizontalAxis(context, frame, ticks) {
  useAxisStyle(context, "center", "top");
  for (const { pixel, label, room = Infinity } of ticks) {
    strokeSegment(context, crisp(pixel), frame.top, crisp(pixel), frame.bottom);
    context.fillText(shorten(context, label, room), pixel, frame.bottom + 6);
  }
}

/** Level grid lines across a `frame`, with labels to its left. */
function drawVerticalAxis(context, frame, ticks) {
  useAxisStyle(context, "right", "middle");
  for (const { pixel, label } of ticks) {
    strokeSegment(context, frame.left, crisp(pixel), frame.right, crisp(pixel));
    context.fillText(shorten(context, label, frame.left - 8), frame.left - 6, pixel);
  }
}

/** The corners of the markers that are not round, at a radius of 1. The style sheet's `.mark` has the same shapes. */
const MARKER_CORNERS = {
  triangle: [[0, -1.2], [1.2, 1], [-1.2, 1]],
  diamond: [[0, -1.25], [1.25, 0], [0, 1.25], [-1.25, 0]],
  cross: [
    [-0.75, -1.15], [0, -0.4], [0.75, -1.15], [1.15, -0.75], [0.4, 0], [1.15, 0.75],
    [0.75, 1.15], [0, 0.4], [-0.75, 1.15], [-1.15, 0.75], [-0.4, 0], [-1.15, -0.75],
  ],
};

function drawMarker(context, { shape, colour }, x, y, radius) {
  context.beginPath();
  if (shape === "circle") context.arc(x, y, radius * 0.85, 0, 2 * Math.PI);
  else for (const [across, down] of MARKER_CORNERS[shape]) context.lineTo(x + across * radius, y + down * radius);
  context.fillStyle = colour;
  context.fill();
}
