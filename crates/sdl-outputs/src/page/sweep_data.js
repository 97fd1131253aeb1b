// The data of a sweep's page, and the dimensions along which its rows differ. `sweep/page.rs` writes it:
//
//   params, records  each {name, unit}; a `param` also has isFloat
//   boundary         the name of the `param` that was bisected, or null
//   fixed            each {name, text, given}: what is the same in every run, and whether the user has set it
//   planned          how many rows the whole sweep has, with those of other shards
//   shard, missing   "1/4" or null; how many rows were not run because the sweep was cut short
//   totals           how many rows have each outcome, with those that `rows` has no room for
//   rows             each {number, params, seed, outcome, message, records, margin, command}, and on a boundary the
//                    side that `fails`
//   search           null, or {found, isComplete}; `found` is null or a row, whose `param`s are null at their defaults
//
// Each number is in its column's unit. An infinity comes as text, and so does an integer that JavaScript would round.

/** In the order of drawing, so that a pass never hides a failure. Each has a colour in the style sheet. */
const OUTCOMES = {
  discarded: { shape: "diamond", style: "discarded" },
  "both ends pass": { shape: "diamond", style: "ends-pass" },
  pass: { shape: "circle", style: "pass" },
  "both ends fail": { shape: "cross", style: "ends-fail" },
  fail: { shape: "cross", style: "fail" },
  error: { shape: "triangle", style: "error" },
};
const OUTCOME_NAMES = Object.keys(OUTCOMES);

/** Those that the reader has switched off. */
const hiddenOutcomes = new Set();

const STATISTICS = ["min", "max", "mean", "last"];

/** The place on an axis of the rows that have no boundary. */
const NO_BOUNDARY = "none";

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);
const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
const markOf = (outcome) => element("span", `mark ${OUTCOMES[outcome].style}`);

/** In a search for boundaries, the run that is kept always passes, which says nothing. */
const outcomeText = (outcome) => (data.boundary && outcome === "pass" ? "found" : outcome);

function readFloat(cell) {
  if (typeof cell !== "string") return cell ?? null;
  return { inf: Infinity, "-inf": -Infinity }[cell] ?? NaN;
}

/** Rounds to `digits`, but leaves a number alone if it is whole, or so short that someone has probably typed it. */
function numberText(value, digits) {
  if (value === null) return "–";
  if (Number.isNaN(value)) return "NaN";
  if (!Number.isFinite(value)) return value > 0 ? "inf" : "-inf";
  if (Number.isSafeInteger(value) || Number(value.toPrecision(7)) === value) return String(value);
  return formatNumber(value, digits);
}

/** Something that each row has a value of, or null, and that can be an axis. */
class Dimension {
  constructor(name, unit, read) {
    Object.assign(this, { name, unit, read });
    this.values = [...new Set(data.rows.map(read))].filter((value) => value !== null && !Number.isNaN(value));
    this.isNumeric = this.values.every((value) => typeof value === "number");
    if (this.isNumeric) this.values.sort((one, other) => one - other);
  }

  get title() {
    return titleOf(this);
  }

  bareText(value, digits) {
    return typeof value === "number" ? numberText(value, digits) : String(value ?? "–");
  }

  text(value, digits) {
    return withUnit(this.bareText(value, digits), typeof value === "number" ? this.unit : "");
  }

  /** The fewest digits with which no two of its values read the same. */
  get digits() {
    const textCount = (digits) => new Set(this.values.map((value) => this.bareText(value, digits))).size;
    return (this.knownDigits ??= fewestDigits((digits) => textCount(digits) === this.values.length));
  }
}

function fewestDigits(areEnough) {
  let digits = 4;
  while (digits < 17 && !areEnough(digits)) digits++;
  return digits;
}

const PARAMS = data.params.map(({ name, unit, isFloat }, index) => {
  return new Dimension(name, unit, (row) => (isFloat ? readFloat(row.params[index]) : row.params[index]));
});
const SEED = new Dimension("seed", "", (row) => row.seed);
const VERDICT = new Dimension(data.boundary ? "result" : "verdict", "", (row) => outcomeText(row.outcome));
const MARGIN = new Dimension("margin", "", (row) => readFloat(row.margin));
const ROW_NUMBER = new Dimension("row", "", (row) => row.number);
const BOUNDARY = PARAMS.find((param) => param.name === data.boundary);

/** What was set, rather than found. The seed counts if it varies, or if nothing else does. */
const INPUTS = PARAMS.filter((param) => param !== BOUNDARY).sort(
  (one, other) => (other.values.length > 1) - (one.values.length > 1),
);
if (SEED.values.length > 1 || INPUTS.length === 0) INPUTS.push(SEED);

/** The fewest digits with which no two points read the same. Random samples need fewer together than each alone. */
const ROW_DIGITS = (() => {
  const pointText = (row, digits) => JSON.stringify(PARAMS.map((param) => param.bareText(param.read(row), digits)));
  const pointCount = (digits) => new Set(data.rows.map((row) => pointText(row, digits))).size;
  const all = new Set(data.rows.map((row) => JSON.stringify(row.params))).size;
  return fewestDigits((digits) => pointCount(digits) === all);
})();

function describeRow(row, dimensions) {
  return dimensions.map((each) => `${each.name} ${each.text(each.read(row), ROW_DIGITS)}`).join(", ");
}

const statisticOf = (row, record, statistic) => readFloat(row.records[record]?.[statistic]);

/** Such as "19 pass, 1 fail", from pairs of an outcome and its count. */
function describeCounts(counts) {
  return counts.map(([outcome, count]) => `${formatCount(count)} ${outcomeText(outcome)}`).join(", ");
}

function countOutcomes(rows) {
  const groups = groupBy(rows, (row) => row.outcome);
  return OUTCOME_NAMES.filter((name) => groups.has(name)).map((name) => [name, groups.get(name).length]);
}
