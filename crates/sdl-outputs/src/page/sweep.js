// The page of a sweep: charts of its runs, and the row of the one that is chosen.

/** In the order of drawing, so that a pass never hides a failure. */
const VERDICT_MARKERS = {
  discarded: { shape: "diamond", colour: "#b4bcc6" },
  // Paler than the others, since in a dense cloud no shape can be made out.
  pass: { shape: "circle", colour: "#5fbf9c" },
  fail: { shape: "cross", colour: COLOURS.fail },
  error: { shape: "triangle", colour: COLOURS.error },
};
const VERDICTS = Object.keys(VERDICT_MARKERS);
const STATISTICS = ["min", "max", "mean", "last"];
const CURVE_COLOURS = [COLOURS.accent, "#d9822b", "#0f9bab", "#b5489a", "#7a8b1f", "#5b6470"];

const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);

/** Something that each row has a value of, or null, and that can be an axis. */
class Dimension {
  constructor(name, unit, read) {
    Object.assign(this, { name, unit, read });
    this.values = [...new Set(data.rows.map(read))].filter((value) => value !== null);
    this.isNumeric = this.values.every((value) => typeof value === "number");
  }

  get title() {
    return titleOf(this);
  }

  text(row, digits) {
    const value = this.read(row);
    return typeof value === "number" ? withUnit(formatNumber(value, digits), this.unit) : String(value ?? "–");
  }

  scale(from, to) {
    if (this.isNumeric) return new LinearScale(rangeOf(this.values, 0.06), from, to);
    return new CategoryScale(this.values, from, to);
  }

  /** A count, such as a seed, has no ticks between its values. */
  ticks(scale, spacing) {
    const isCount = this.isNumeric && !this.unit && this.values.every(Number.isInteger);
    return scale.ticks(spacing).filter(({ label }) => !isCount || Number.isInteger(Number(label)));
  }
}

const PARAMS = data.params.map(({ name, unit }, index) => new Dimension(name, unit, (row) => row.params[index]));
const SEED = new Dimension("seed", "", (row) => row.seed);
const VERDICT = new Dimension("verdict", "", (row) => row.verdict);
const BOUNDARY = PARAMS.find((param) => param.name === data.boundary);

/** What was set, rather than found. The seed counts if it varies, or if nothing else does. */
const INPUTS = PARAMS.filter((param) => param !== BOUNDARY).sort(
  (one, other) => (other.values.length > 1) - (one.values.length > 1),
);
if (SEED.values.length > 1 || INPUTS.length === 0) INPUTS.push(SEED);

const describeRow = (row, dimensions) => dimensions.map((each) => `${each.name} ${each.text(row, 3)}`).join(", ");

/** Runs as points between two dimensions. The chosen one's ring is on a canvas of its own, which is quick to redraw. */
class Chart {
  points = [];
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

  /** `curves` are lists of rows to join by lines, each with a name. */
  plot(rows, across, up, curves = []) {
    Object.assign(this, { rows, across, up, curves });
    this.node.setAttribute("aria-label", `${up.title} against ${across.title}`);
    if (this.frame) this.paint();
  }

  paint() {
    if (!this.rows) return;
    const context = prepareCanvas(this.canvas);
    this.drawAxes(context);
    this.points = this.rows.map((row) => this.pointOf(row)).filter(Boolean);
    this.drawCurves(context);
    this.drawPoints(context);
    this.setChosen(this.chosen);
  }

  drawAxes(context) {
    const { clientWidth: width, clientHeight: height } = this.node;
    const frame = (this.frame = { left: this.up.isNumeric ? 62 : 96, right: width - 22, top: 28, bottom: height - 44 });
    this.xScale = this.across.scale(frame.left, frame.right);
    this.yScale = this.up.scale(frame.bottom, frame.top);
    if (this.across.values.length > 0) drawHorizontalAxis(context, frame, this.across.ticks(this.xScale, 60));
    if (this.up.values.length > 0) drawVerticalAxis(context, frame, this.up.ticks(this.yScale, 30));
    context.strokeStyle = COLOURS.rule;
    context.strokeRect(crisp(frame.left), crisp(frame.top), frame.right - frame.left, frame.bottom - frame.top);
    Object.assign(context, { font: LABEL_FONT, fillStyle: COLOURS.ink, textAlign: "left", textBaseline: "middle" });
    context.fillText(this.up.title, 12, 13);
    context.textAlign = "center";
    context.fillText(this.across.title, (frame.left + frame.right) / 2, height - 14);
  }

  pointOf(row) {
    const [x, y] = [this.across.read(row), this.up.read(row)];
    return x === null || y === null ? null : { row, x: this.xScale.pixel(x), y: this.yScale.pixel(y) };
  }

  drawCurves(context) {
    const hasLegend = this.curves.length <= CURVE_COLOURS.length;
    this.curves.forEach(({ rows }, index) => {
      context.beginPath();
      let isJoined = false;
      for (const point of rows.map((row) => this.pointOf(row))) {
        if (point) context[isJoined ? "lineTo" : "moveTo"](point.x, point.y);
        isJoined = point !== null;
      }
      Object.assign(context, { strokeStyle: hasLegend ? CURVE_COLOURS[index] : `${COLOURS.accent}60`, lineWidth: 1.75 });
      context.stroke();
    });
    if (hasLegend && this.curves.length > 1) this.drawLegend(context);
  }

  drawLegend(context) {
    const left = 36 + context.measureText(this.up.title).width;
    const room = Math.min(220, (this.frame.right - left) / this.curves.length);
    context.textAlign = "left";
    this.curves.forEach(({ name }, index) => {
      const x = this.frame.right - (this.curves.length - index) * room;
      context.strokeStyle = CURVE_COLOURS[index];
      strokeSegment(context, x, 13, x + 14, 13);
      context.fillText(shorten(context, name, room - 26), x + 18, 13);
    });
  }

  drawPoints(context) {
    const { left, right, top, bottom } = this.frame;
    const byVerdict = groupBy(this.points, (point) => point.row.verdict);
    const pixelOf = ({ x, y }) => Math.round(x / 2) * 65536 + Math.round(y / 2);
    const layers = VERDICTS.map((verdict) => [...groupBy(byVerdict.get(verdict) ?? [], pixelOf).values()]);
    const count = layers.reduce((sum, layer) => sum + layer.length, 0);
    const radius = clamp(Math.sqrt(((right - left) * (bottom - top)) / count) / 5, 1.5, 4.5);
    layers.forEach((layer, index) => {
      for (const [{ x, y }] of layer) drawMarker(context, VERDICT_MARKERS[VERDICTS[index]], x, y, radius);
    });
    if (count > 0) return;
    Object.assign(context, { fillStyle: COLOURS.muted, textAlign: "center" });
    context.fillText("No run has a value to plot here.", (left + right) / 2, (top + bottom) / 2);
  }

  /** The runs at the point that is nearest to a pixel, the gravest first. */
  rowsAt({ x, y }) {
    const distance = (point) => (point.x - x) ** 2 + (point.y - y) ** 2;
    const near = this.points.filter((point) => distance(point) < 144);
    const nearest = near.reduce((best, point) => (distance(point) < distance(best) ? point : best), near[0]);
    return near
      .filter((point) => Math.hypot(point.x - nearest.x, point.y - nearest.y) < 1)
      .map((point) => point.row)
      .sort((one, other) => VERDICTS.indexOf(other.verdict) - VERDICTS.indexOf(one.verdict));
  }

  hint(rows) {
    this.node.style.cursor = rows.length > 0 ? "pointer" : "";
    const counts = [...groupBy(rows, (row) => row.verdict)].map(([verdict, group]) => `${group.length} ${verdict}`);
    this.node.title = rows.length > 0 ? `${describeRow(rows[0], [this.across, this.up])}\n${counts.join(", ")}` : "";
  }

  setChosen(row) {
    this.chosen = row;
    if (!this.frame) return;
    const context = prepareCanvas(this.overlay);
    const point = row && this.pointOf(row);
    if (!point) return;
    context.beginPath();
    context.arc(point.x, point.y, 9, 0, 2 * Math.PI);
    Object.assign(context, { strokeStyle: COLOURS.ink, lineWidth: 2 });
    context.stroke();
  }
}

/** One curve for each setting of the inputs other than `across`. Random samples share none, and stay points. */
function curvesAlong(rows, across) {
  if (!across.isNumeric || across === SEED) return [];
  const others = INPUTS.filter((input) => input !== across && input.values.length > 1);
  const groups = groupBy(rows, (row) => JSON.stringify(others.map((input) => input.read(row))));
  return [...groups.values()]
    .filter((group) => group.length > 1)
    .map((group) => ({
      name: describeRow(group[0], others),
      rows: group.sort((one, other) => across.read(one) - across.read(other)),
    }));
}

function tableRow(heading, cellTag, texts) {
  const row = element("tr");
  row.append(element("th", "", heading), ...texts.map((text) => element(cellTag, "", text)));
  return row;
}

function showRow(row) {
  byId("no-row").hidden = true;
  Object.assign(byId("row"), { hidden: false, className: `detail ${row.verdict}` });
  byId("row-name").textContent = `Run ${formatCount(data.rows.indexOf(row) + 1)}`;
  Object.assign(byId("row-verdict"), { textContent: row.verdict, className: "badge" });
  byId("row-message").textContent = row.message ?? "";
  setDefinitions(byId("row-params"), [...PARAMS, SEED].map((each) => [each.name, each.text(row, 6)]));
  const texts = (record) => STATISTICS.map((_, statistic) => formatNumber(statisticOf(row, record, statistic), 3));
  const recordRow = (record, index) => tableRow(titleOf(record), "td", texts(index));
  byId("row-records").replaceChildren(tableRow("", "th", STATISTICS), ...data.records.map(recordRow));
  byId("row-records").hidden = data.records.length === 0;
  byId("repeat").hidden = !row.command;
  byId("row-command").textContent = row.command ?? "";
  byId("copy").textContent = "Copy";
}

const statisticOf = (row, record, statistic) => row.records[record]?.[statistic] ?? null;

/** A browser may refuse the clipboard to a local file, so the command is also selected for the user to copy. */
function copyCommand() {
  getSelection().selectAllChildren(byId("row-command"));
  navigator.clipboard?.writeText(byId("row-command").textContent).then(
    () => (byId("copy").textContent = "Copied"),
    () => (byId("copy").textContent = "Selected"),
  );
}

class Study {
  shownVerdicts = new Set(VERDICTS);
  axes = BOUNDARY ? [...INPUTS, BOUNDARY] : INPUTS;

  constructor() {
    showHeader();
    const choose = (row) => this.choose(row);
    this.verdictChart = new Chart(byId("verdicts"), choose);
    this.boundaryChart = new Chart(byId("boundary"), choose);
    this.recordCharts = data.records.map(() => new Chart(byId("records").appendChild(element("div", "chart")), choose));
    this.list = new LongList(byId("rows"), {
      describe: (row) => [element("span", `mark ${row.verdict}`), element("span", "text", describeRow(row, this.axes))],
      choose,
      emptyText: "There is no run to show.",
    });
    this.showCounts();
    this.offerChoices();
    this.filter();
    byId("copy").addEventListener("click", copyCommand);
  }

  showCounts() {
    byId("total").textContent = `${formatCount(data.rows.length)} ${data.rows.length === 1 ? "run" : "runs"}`;
    const byVerdict = groupBy(data.rows, (row) => row.verdict);
    for (const verdict of VERDICTS) {
      const count = byVerdict.get(verdict)?.length ?? 0;
      // Most scenarios have no `require`, and their readers need not hear of this verdict.
      if (verdict === "discarded" && count === 0) continue;
      const button = Object.assign(element("button"), { title: "Show or hide these runs", disabled: count === 0 });
      button.append(element("span", `mark ${verdict}`), `${formatCount(count)} ${verdict}`);
      button.setAttribute("aria-pressed", true);
      button.addEventListener("click", () => {
        if (!this.shownVerdicts.delete(verdict)) this.shownVerdicts.add(verdict);
        button.setAttribute("aria-pressed", this.shownVerdicts.has(verdict));
        this.filter();
      });
      byId("counts").append(button);
    }
  }

  offerChoices() {
    const offer = (id, labels, chosen, replot) => {
      setOptions(byId(id), labels, chosen);
      byId(id).addEventListener("input", replot);
    };
    const names = this.axes.map((axis) => axis.name);
    offer("verdicts-x", names, 0, () => this.plotVerdicts());
    offer("verdicts-y", [...names, "verdict"], INPUTS.length > 1 ? 1 : names.length, () => this.plotVerdicts());
    offer("boundary-x", INPUTS.map((input) => input.name), 0, () => this.plotBoundary());
    offer("records-x", names, 0, () => this.plotRecords());
    offer("statistic", STATISTICS, STATISTICS.indexOf("max"), () => this.plotRecords());
    byId("boundary-card").hidden = !BOUNDARY;
    byId("records-card").hidden = data.records.length === 0;
  }

  filter() {
    this.rows = data.rows.filter((row) => this.shownVerdicts.has(row.verdict));
    this.list.setItems(this.rows);
    byId("row-count").textContent = formatShare(this.rows.length, data.rows.length);
    this.plotVerdicts();
    this.plotBoundary();
    this.plotRecords();
  }

  plotVerdicts() {
    const [across, up] = ["verdicts-x", "verdicts-y"].map((id) => this.axes[byId(id).selectedIndex] ?? VERDICT);
    byId("verdicts").classList.toggle("large", up !== VERDICT);
    this.verdictChart.plot(this.rows, across, up);
  }

  plotBoundary() {
    if (!BOUNDARY) return;
    const across = INPUTS[byId("boundary-x").selectedIndex];
    const missing = this.rows.filter((row) => BOUNDARY.read(row) === null).length;
    const remark = missing > 0 ? ` none found in ${formatCount(missing)} of ${formatCount(this.rows.length)}` : "";
    byId("boundary-title").replaceChildren(`Boundary of ${BOUNDARY.name}`, element("span", "", remark));
    this.boundaryChart.plot(this.rows, across, BOUNDARY, curvesAlong(this.rows, across));
  }

  plotRecords() {
    const across = this.axes[byId("records-x").selectedIndex];
    const statistic = byId("statistic").selectedIndex;
    data.records.forEach(({ name, unit }, index) => {
      const up = new Dimension(`${STATISTICS[statistic]} ${name}`, unit, (row) => statisticOf(row, index, statistic));
      this.recordCharts[index].plot(this.rows, across, up);
    });
  }

  choose(row) {
    showRow(row);
    for (const view of [this.list, this.verdictChart, this.boundaryChart, ...this.recordCharts]) view.setChosen(row);
  }
}

const study = new Study();
