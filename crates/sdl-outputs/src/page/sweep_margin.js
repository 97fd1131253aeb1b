// How near each run came to failing, and what a search has found.

class MarginCard {
  constructor(choose) {
    byId("margin-card").hidden = false;
    this.charts = [new Chart(byId("margin"), choose)];
    this.across = offerDimensions("margin-x", data.search ? [ROW_NUMBER, ...AXES] : [...AXES, ROW_NUMBER]);
    // A search is read for its margins, so they come first.
    if (data.search) byId("verdicts-card").before(byId("margin-card"));
    byId("margin").classList.toggle("large", Boolean(data.search));
    this.lows = newLows();
  }

  plot(rows) {
    const showsLeast = Boolean(data.search) && this.across() === ROW_NUMBER;
    byId("margin-legend").hidden = !showsLeast;
    const drawOver = (context, chart) => {
      if (showsLeast) drawLeastSoFar(context, chart, this.lows);
    };
    this.charts[0].plot(rows, this.across(), MARGIN, { drawBehind: drawZero, drawOver });
  }
}

/** Each row whose margin is less than all before it. */
function newLows() {
  const lows = [];
  for (const row of data.rows) {
    const margin = MARGIN.read(row);
    if (margin === null) continue;
    if (lows.length === 0 || margin < MARGIN.read(lows.at(-1))) lows.push(row);
  }
  return lows;
}

/** Marks where the failures start, if that is in sight. */
function drawZero(context, { frame, yScale }) {
  const { low, high } = yScale.inner;
  if (low > 0 || high < 0) return;
  const y = crisp(yScale.pixel(0));
  Object.assign(context, { strokeStyle: styleColour("dot-fail"), lineWidth: 1 });
  strokeSegment(context, frame.left, y, frame.right, y);
}

function drawLeastSoFar(context, chart, lows) {
  const points = lows.map((row) => chart.pointOf(row));
  const end = chart.xScale.pixel(data.rows.at(-1).number);
  context.beginPath();
  points.forEach(({ x, y }, index) => {
    context.lineTo(x, y);
    context.lineTo(points[index + 1]?.x ?? end, y);
  });
  Object.assign(context, { strokeStyle: styleColour("curve-1"), lineWidth: 1.75 });
  context.stroke();
}

/** Shows the simplest failure or the nearest miss, and chooses its row. */
function showFinding(choose) {
  const { found, isComplete } = data.search;
  const hasFailed = found?.outcome === "fail";
  byId("finding").hidden = false;
  if (!hasFailed && !(found && Number.isFinite(MARGIN.read(found)))) {
    byId("finding-title").textContent = "No failure was found, but no run had a margin to follow";
    return;
  }
  const title = hasFailed ? "The simplest failure" : "No failure was found. The nearest miss";
  byId("finding").classList.add(found.outcome);
  byId("finding-details").hidden = false;
  byId("finding-title").textContent = `${title}${isComplete ? "" : " so far"} is in row ${found.number}`;
  byId("finding-message").textContent = hasFailed ? found.message : `margin ${numberText(MARGIN.read(found), 5)}`;
  const changed = PARAMS.filter((param) => param.read(found) !== null);
  const values = changed.map((param) => `${param.name} ${param.text(param.read(found), 5)}`);
  if (changed.length < PARAMS.length) values.push(changed.length > 0 ? "the rest by default" : "all by default");
  byId("finding-values").textContent = values.join(", ");
  byId("finding-command").textContent = found.command;
  offerCopying(byId("finding-copy"), byId("finding-command"));

  const row = data.rows.find(({ number }) => number === found.number);
  if (row) choose(row);
}
