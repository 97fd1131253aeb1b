// The top of a sweep's page: what was run, what was held fixed, and the controls that hide rows.

function showSummary() {
  const done = sum(Object.values(data.totals));
  data.notes.push(...notesOnWhatIsMissing(done));
  if (data.totals["both ends pass"] || data.totals["both ends fail"]) {
    data.notes.push(
      `Where both ends of ${data.boundary} agree, nothing between them was run, and the verdict may differ there. ` +
        `A grid over ${data.boundary} would show that.`,
    );
  }
  showHeader();
  const isWhole = done === data.planned;
  byId("total").textContent = isWhole ? plural(done, "row") : `${formatCount(done)} of ${plannedText(data.planned)}`;
  showFixed();
}

/** A search ends once it has its answer, so it seldom uses all its rows. */
const plannedText = (count) => (data.search ? "at most " : "") + plural(count, "row");

function notesOnWhatIsMissing(done) {
  const notes = [];
  if (data.shard) {
    const own = formatCount(done + data.missing);
    notes.push(`This is shard ${data.shard}, with ${own} of the sweep's ${plural(data.planned, "row")}.`);
  }
  if (data.missing > 0) {
    notes.push(`The sweep was cut short after ${formatCount(done)} of ${plannedText(done + data.missing)}.`);
  }
  if (done > data.rows.length) {
    const shown = new Map(countOutcomes(data.rows));
    const rest = OUTCOME_NAMES.map((name) => [name, (data.totals[name] ?? 0) - (shown.get(name) ?? 0)]);
    notes.push(
      `The charts and the list hold only the first ${plural(data.rows.length, "row")}. ` +
        `The totals also count the rest: ${describeCounts(rest.filter(([, count]) => count > 0))}.`,
    );
  }
  return notes;
}

function showFixed() {
  const fixed = [...data.fixed];
  if (SEED.values.length === 1 && !fixed.some(({ name }) => name === "--seed")) {
    fixed.push({ name: "seed", text: String(SEED.values[0]), given: false });
  }
  for (const [id, isGiven] of [["given", true], ["defaults", false]]) {
    const entries = fixed.filter(({ given }) => given === isGiven);
    byId(id).append(...entries.map(({ name, text }) => element("span", "", `${name} ${text}`)));
    byId(id).hidden = entries.length === 0;
  }
}

/** Decides which rows are shown, and calls `onChange` when the reader changes that. */
class Filters {
  /** More values than this make a menu too long, so numbers then get a range. */
  static MOST_CHOICES = 40;

  tests = [(row) => !hiddenOutcomes.has(row.outcome)];

  constructor(onChange) {
    this.offerOutcomes(onChange);
    const varying = INPUTS.filter((input) => input.values.length > 1);
    for (const input of varying) {
      if (input.values.length <= Filters.MOST_CHOICES || !input.isNumeric) this.offerChoice(input);
      else if (input !== SEED) this.offerRange(input);
    }
    byId("filters").hidden = this.tests.length === 1;
    byId("filters").addEventListener("input", onChange);
  }

  admits(row) {
    return this.tests.every((test) => test(row));
  }

  offerOutcomes(onChange) {
    const usual = BOUNDARY ? ["pass", "both ends pass", "both ends fail", "error"] : ["pass", "fail", "error"];
    // Most scenarios have no `require`, and their readers need not hear of that verdict.
    for (const outcome of data.totals.discarded ? ["discarded", ...usual] : usual) {
      const count = data.totals[outcome] ?? 0;
      const button = Object.assign(element("button"), { title: "Show or hide these rows", disabled: count === 0 });
      button.append(markOf(outcome), describeCounts([[outcome, count]]));
      button.setAttribute("aria-pressed", true);
      button.addEventListener("click", () => {
        if (!hiddenOutcomes.delete(outcome)) hiddenOutcomes.add(outcome);
        button.setAttribute("aria-pressed", !hiddenOutcomes.has(outcome));
        onChange();
      });
      byId("counts").append(button);
    }
  }

  offerChoice(input) {
    const select = element("select");
    select.setAttribute("aria-label", `Only ${input.name}`);
    select.add(new Option("all"));
    for (const value of input.values) select.add(new Option(input.text(value, input.digits)));
    byId("filters").appendChild(element("label", "", input.name)).append(select);
    this.tests.push((row) => select.selectedIndex === 0 || input.read(row) === input.values[select.selectedIndex - 1]);
  }

  offerRange(input) {
    const [low, high] = ["from", "to"].map((end) => {
      const field = Object.assign(element("input"), { type: "number", step: "any", placeholder: end });
      field.setAttribute("aria-label", `${input.name} ${end}`);
      return field;
    });
    byId("filters").appendChild(element("label", "", input.title)).append(low, high);
    // An empty field reads as NaN, which no value is below or above.
    this.tests.push((row) => !(input.read(row) < low.valueAsNumber || input.read(row) > high.valueAsNumber));
  }
}
