// A chart of a sweep's rows between two dimensions.

/** Read at each drawing, since the reader may switch between light and dark. */
const styleColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function outcomeColours() {
  return Object.fromEntries(OUTCOME_NAMES.map((name) => [name, styleColour(`dot-${OUTCOMES[name].style}`)]));
}

/** A few curves get colours that differ most. More get a ramp, on which neighbours look alike. */
function curveColour(index, count) {
  const DISTINCT_COLOURS = 6;
  if (count <= DISTINCT_COLOURS) return styleColour(`curve-${index + 1}`);
  return `hsl(${280 - (250 * index) / (count - 1)} 65% ${styleColour("curve-lightness")})`;
}

/** A scale of numbers, with a place beyond its ends for each value that no scale has room for. */
class OpenEndedScale {
  constructor(values, from, to) {
    const band = Math.sign(to - from) * 36;
    this.ends = new Map();
    for (const value of [NO_BOUNDARY, Infinity].filter((end) => values.includes(end))) {
      this.ends.set(value, to - band / 2);
      to -= band;
    }
    if (values.includes(-Infinity)) {
      this.ends.set(-Infinity, from + band / 2);
      from += band;
    }
    this.finite = values.filter(Number.isFinite);
    this.inner = new LinearScale(rangeOf(this.finite, 0.07), from, to);
  }

  pixel(value) {
    return this.ends.get(value) ?? this.inner.pixel(value);
  }

  /** A count, such as a seed, has no ticks between its values. */
  ticks(spacing, mayBeCount) {
    const isCount = mayBeCount && this.finite.every(Number.isInteger);
    const inner = this.finite.length > 0 ? this.inner.ticks(spacing) : [];
    const label = (value) => (value === NO_BOUNDARY ? value : numberText(value));
    const ends = [...this.ends].map(([value, pixel]) => ({ pixel, label: label(value) }));
    return [...inner.filter((tick) => !isCount || Number.isInteger(Number(tick.label))), ...ends];
  }
}

function scaleOf(dimension, from, to) {
  return new (dimension.isNumeric ? OpenEndedScale : CategoryScale)(dimension.values, from, to);
}

/** Rows as points. The chosen one's ring is on a canvas of its own, which is quick to redraw. */
class Chart {
  /** Each is {x, y, rows}, with all the rows that are drawn at that place. */
  spots = [];
  chosen = null;

  constructor(node, choose) {
    Object.assign(this, { node, canvas: element("canvas"), overlay: element("canvas") });
    node.append(this.canvas, this.overlay);
    node.setAttribute("role", "img");
    node.addEventListener("click", (event) => {
      // Runs may share a point, so each click goes on to the next of them.
      const rows = this.rowsAt(pointerIn(node, event));
      if (rows.length > 0) choose(rows[(rows.indexOf(this.chosen) + 1) % rows.length]);
    });
    node.addEventListener("pointermove", (event) => this.hint(this.rowsAt(pointerIn(node, event))));
    onResize(node, () => this.paint());
  }

  /** Each of the `curves` has a name, and `rows` to join by lines. `drawBehind` and `drawOver` add to the picture. */
  plot(rows, across, up, { curves = [], drawBehind = () => {}, drawOver = () => {} } = {}) {
    Object.assign(this, { rows, across, up, curves, drawBehind, drawOver });
    this.node.setAttribute("aria-label", `${up.title} against ${across.title}`);
    if (this.frame) this.paint();
  }

  paint() {
    if (!this.rows) return;
    const context = prepareCanvas(this.canvas);
    this.drawAxes(context);
    const points = this.rows.map((row) => this.pointOf(row)).filter(Boolean);
    const groups = groupBy(points, ({ x, y }) => Math.round(x / 2) * 65536 + Math.round(y / 2));
    this.spots = [...groups.values()].map((group) => ({ ...group[0], rows: group.map((point) => point.row) }));
    this.drawBehind(context, this);
    this.drawCurves(context);
    this.drawSpots(context);
    this.drawOver(context, this);
    this.setChosen(this.chosen);
  }

  drawAxes(context) {
    const { clientWidth: width, clientHeight: height } = this.node;
    const frame = (this.frame = { right: width - 22, top: 28, bottom: height - 44 });
    context.font = SMALL_FONT;
    const widest = (ticks) => Math.max(0, ...ticks.map(({ label }) => context.measureText(label).width));
    this.yScale = scaleOf(this.up, frame.bottom, frame.top);
    const yTicks = this.yScale.ticks(30, !this.up.unit);
    frame.left = clamp(widest(yTicks) + 16, 54, width / 2);
    this.xScale = scaleOf(this.across, frame.left, frame.right);
    const xTicks = (spacing) => this.xScale.ticks(spacing, !this.across.unit);
    drawHorizontalAxis(context, frame, xTicks(Math.max(60, widest(xTicks(60)) + 24)));
    drawVerticalAxis(context, frame, yTicks);
    context.strokeStyle = styleColour("rule");
    context.strokeRect(crisp(frame.left), crisp(frame.top), frame.right - frame.left, frame.bottom - frame.top);
    Object.assign(context, { font: LABEL_FONT, fillStyle: styleColour("ink"), textAlign: "left" });
    context.fillText(this.up.title, 12, 13);
    context.textAlign = "center";
    context.fillText(this.across.title, (frame.left + frame.right) / 2, height - 14);
  }

  pointOf(row) {
    const values = [this.across.read(row), this.up.read(row)];
    if (values.some((value) => value === null || Number.isNaN(value))) return null;
    return { row, x: this.xScale.pixel(values[0]), y: this.yScale.pixel(values[1]) };
  }

  drawCurves(context) {
    this.curves.forEach(({ rows }, index) => {
      context.beginPath();
      let isJoined = false;
      for (const row of rows) {
        const point = Number.isFinite(this.up.read(row)) ? this.pointOf(row) : null;
        if (point) context[isJoined ? "lineTo" : "moveTo"](point.x, point.y);
        isJoined = point !== null;
      }
      Object.assign(context, { strokeStyle: curveColour(index, this.curves.length), lineWidth: 1.75 });
      context.stroke();
    });
  }

  drawSpots(context) {
    const { left, right, top, bottom } = this.frame;
    if (this.spots.length === 0) {
      Object.assign(context, { fillStyle: styleColour("muted"), textAlign: "center" });
      context.fillText("No run has a value to plot here.", (left + right) / 2, (top + bottom) / 2);
    }
    const colours = outcomeColours();
    const radius = clamp(Math.sqrt(((right - left) * (bottom - top)) / this.spots.length) / 5, 1.5, 4.5);
    for (const spot of this.spots) {
      spot.counts = countOutcomes(spot.rows);
      spot.gravity = OUTCOME_NAMES.indexOf(spot.counts.at(-1)[0]);
    }
    this.spots.sort((one, other) => one.gravity - other.gravity);
    const room = this.roomBetweenSpots();
    for (const spot of this.spots) {
      const [[outcome], ...others] = spot.counts;
      if (others.length > 0) drawPie(context, spot, clamp(room / 2 - 1, radius, 9), colours);
      else drawMarker(context, { shape: OUTCOMES[outcome].shape, colour: colours[outcome] }, spot.x, spot.y, radius);
    }
    // With the passes hidden, every share would read as the whole.
    if (room >= 36 && hiddenOutcomes.size === 0) this.drawShares(context);
  }

  /** The least distance between two spots. A dense cloud has none to speak of, and would take long to measure. */
  roomBetweenSpots() {
    if (this.spots.length > 1000) return 0;
    let room = Infinity;
    this.spots.forEach((spot, index) => {
      for (const other of this.spots.slice(index + 1)) {
        room = Math.min(room, Math.max(Math.abs(spot.x - other.x), Math.abs(spot.y - other.y)));
      }
    });
    return room;
  }

  /** Writes "1/20" by a spot where one of 20 runs has failed or has had an error. */
  drawShares(context) {
    Object.assign(context, { font: SMALL_FONT, fillStyle: styleColour("ink"), textAlign: "center" });
    for (const { x, y, rows } of this.spots) {
      const bad = rows.filter((row) => row.outcome === "fail" || row.outcome === "error").length;
      const hasRoomAbove = y - 22 > this.frame.top;
      if (bad > 0 && rows.length > 1) context.fillText(`${bad}/${rows.length}`, x, hasRoomAbove ? y - 16 : y + 17);
    }
  }

  /** The rows at the spot that is nearest to a pixel, the gravest first. */
  rowsAt({ x, y }) {
    const distance = (spot) => Math.hypot(spot.x - x, spot.y - y);
    const near = this.spots.filter((spot) => distance(spot) < 12);
    if (near.length === 0) return [];
    const { rows } = near.reduce((best, spot) => (distance(spot) < distance(best) ? spot : best));
    return [...rows].sort((one, other) => OUTCOME_NAMES.indexOf(other.outcome) - OUTCOME_NAMES.indexOf(one.outcome));
  }

  hint(rows) {
    this.node.style.cursor = rows.length > 0 ? "pointer" : "";
    if (rows.length === 0) return this.node.removeAttribute("title");
    const curves = this.curves.filter((curve) => curve.name && rows.some((row) => curve.rows.includes(row)));
    const lines = [describeRow(rows[0], [this.across, this.up]), describeCounts(countOutcomes(rows))];
    this.node.title = [...lines, ...curves.map((curve) => curve.name)].join("\n");
  }

  setChosen(row) {
    this.chosen = row;
    if (!this.frame) return;
    const context = prepareCanvas(this.overlay);
    const point = row && this.pointOf(row);
    if (!point) return;
    context.beginPath();
    context.arc(point.x, point.y, 10.5, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: styleColour("ink"), lineWidth: 2 });
    context.stroke();
  }
}

/** Gives each outcome at a spot its share of a disc. */
function drawPie(context, { x, y, rows, counts }, radius, colours) {
  let start = -Math.PI / 2;
  for (const [outcome, count] of [...counts].reverse()) {
    // A rare failure keeps a sliver that can be seen.
    const angle = Math.max(0.3, (2 * Math.PI * count) / rows.length);
    const end = Math.min(start + angle, 1.5 * Math.PI);
    context.beginPath();
    context.moveTo(x, y);
    context.arc(x, y, radius, start, end);
    context.fillStyle = colours[outcome];
    context.fill();
    start = end;
  }
}
