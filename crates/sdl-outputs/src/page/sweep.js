// The page of a sweep: its cards, which each plot the rows that the filters let through.

const AXES = BOUNDARY ? [...INPUTS, BOUNDARY] : INPUTS;

/** Fills a menu, and gives a function that tells which of the `dimensions` is chosen. */
function offerDimensions(id, dimensions, first = 0) {
  setOptions(byId(id), dimensions.map((each) => each.name), first);
  return () => dimensions[byId(id).selectedIndex];
}

class VerdictCard {
  constructor(choose) {
    this.charts = [new Chart(byId("verdicts"), choose)];
    this.across = offerDimensions("verdicts-x", AXES);
    this.up = offerDimensions("verdicts-y", [...AXES, VERDICT], INPUTS.length > 1 ? 1 : AXES.length);
  }

  plot(rows) {
    byId("verdicts").classList.toggle("large", this.up() !== VERDICT);
    this.charts[0].plot(rows, this.across(), this.up());
  }
}

class BoundaryCard {
  constructor(choose) {
    byId("boundary-card").hidden = false;
    this.charts = [new Chart(byId("boundary"), choose)];
    this.across = offerDimensions("boundary-x", INPUTS);
    this.up = new Dimension(BOUNDARY.name, BOUNDARY.unit, (row) => BOUNDARY.read(row) ?? NO_BOUNDARY);
    this.up.isNumeric = true;
  }

  plot(rows) {
    const sides = new Set(rows.map((row) => row.fails).filter(Boolean));
    const remark = sides.size === 1 ? `fails ${[...sides][0]}` : "fails on the side of each red stroke";
    byId("boundary-title").textContent = `Boundary of ${BOUNDARY.name} `;
    if (sides.size > 0) byId("boundary-title").append(element("span", "", remark));
    const curves = curvesAlong(rows, this.across());
    byId("legend").replaceChildren();
    curves.forEach(({ name }, index) => {
      if (name) byId("legend").append(legendEntry(name, curveColour(index, curves.length)));
    });
    this.charts[0].plot(rows, this.across(), this.up, { curves, drawBehind: drawFailingSides });
  }
}

/** One curve for each setting of the inputs other than `across`. Random samples share none, and stay points. */
function curvesAlong(rows, across) {
  if (across === SEED) return [];
  const others = INPUTS.filter((input) => input !== across && input.values.length > 1);
  const groups = groupBy(rows, (row) => JSON.stringify(others.map((input) => String(input.read(row)))));
  const places = new Map(across.values.map((value, index) => [value, index]));
  return [...groups.values()]
    .filter((group) => group.length > 1)
    .map((group) => ({
      name: describeRow(group[0], others),
      rows: group.sort((one, other) => places.get(across.read(one)) - places.get(across.read(other))),
    }));
}

function legendEntry(name, colour) {
  const entry = element("li", "", name);
  entry.style.setProperty("--curve", colour);
  return entry;
}

function drawFailingSides(context, chart) {
  Object.assign(context, { strokeStyle: styleColour("dot-fail"), lineWidth: 2 });
  for (const { x, y, rows } of chart.spots) {
    for (const side of new Set(rows.map((row) => row.fails))) {
      if (side) strokeSegment(context, x, y, x, side === "above" ? y - 14 : y + 14);
    }
  }
}

class RecordsCard {
  constructor(choose) {
    byId("records-card").hidden = false;
    this.across = offerDimensions("records-x", AXES);
    this.charts = [];
    this.menus = [];
    for (const { name } of data.records) {
      const [figure, chart, menu] = [element("div", "record"), element("div", "chart"), element("select")];
      setOptions(menu, STATISTICS, STATISTICS.indexOf("max"));
      menu.setAttribute("aria-label", `Statistic of ${name}`);
      figure.append(chart, menu);
      byId("records").append(figure);
      this.charts.push(new Chart(chart, choose));
      this.menus.push(menu);
    }
  }

  plot(rows) {
    data.records.forEach(({ name, unit }, index) => {
      const statistic = this.menus[index].selectedIndex;
      const up = new Dimension(`${STATISTICS[statistic]} ${name}`, unit, (row) => statisticOf(row, index, statistic));
      this.charts[index].plot(rows, this.across(), up);
    });
  }
}

class Study {
  cards = {};

  constructor() {
    showSummary();
    const choose = (row) => this.choose(row);
    this.addCard("verdicts", new VerdictCard(choose));
    if (BOUNDARY) this.addCard("boundary", new BoundaryCard(choose));
    // A plain `Bool` has an infinite margin, which says no more than its verdict.
    if (MARGIN.values.some(Number.isFinite)) this.addCard("margin", new MarginCard(choose));
    if (data.records.length > 0) this.addCard("records", new RecordsCard(choose));
    this.list = makeRowList(data.search ? [MARGIN, ...AXES] : AXES, choose);
    this.filters = new Filters(() => this.refresh());
    this.refresh();
    if (data.search) showFinding(choose);
    offerCopying(byId("copy"), byId("row-command"));
    // The legend holds the colours of its curves.
    DARK_SCHEME.addEventListener("change", () => this.refresh());
  }

  addCard(name, card) {
    this.cards[name] = card;
    byId(`${name}-card`).addEventListener("input", () => card.plot(this.rows));
  }

  refresh() {
    this.rows = data.rows.filter((row) => this.filters.admits(row));
    this.list.setItems(this.rows);
    byId("row-count").textContent = formatShare(this.rows.length, sum(Object.values(data.totals)));
    for (const card of Object.values(this.cards)) card.plot(this.rows);
  }

  choose(row) {
    showRow(row);
    const charts = Object.values(this.cards).flatMap((card) => card.charts);
    for (const view of [this.list, ...charts]) view.setChosen(row);
  }
}

const study = new Study();
