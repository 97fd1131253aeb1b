// The list of a sweep's rows, and the details of the one that is chosen.

/** A column for each value, as wide as its longest text. The list scrolls sideways rather than cut one off. */
function makeRowList(dimensions, choose) {
  const columns = [
    { title: "row", text: (row) => String(row.number) },
    ...dimensions.map((each) => ({ title: each.title, text: (row) => cellText(row, each) })),
  ];
  const context = element("canvas").getContext("2d");
  const { fontSize, fontFamily } = getComputedStyle(document.body);
  context.font = `${fontSize} ${fontFamily}`;
  for (const column of columns) {
    // In the list all digits are as wide as a zero, which also leaves few different texts to measure.
    const texts = new Set([column.title, ...data.rows.map((row) => column.text(row).replace(/\d/g, "0"))]);
    column.width = [...texts].reduce((widest, text) => Math.max(widest, context.measureText(text).width + 1), 0);
  }
  const cells = (textOf) =>
    columns.map((column) => {
      const cell = element("span", "cell", textOf(column));
      cell.style.minWidth = `${column.width}px`;
      return cell;
    });
  const [list, headings] = [byId("rows"), byId("row-headings")];
  headings.append(element("span", "mark"), ...cells((column) => column.title));
  // Each column has a gap before it. The rest is for the mark, the padding and a scroll bar.
  document.body.style.setProperty("--list-width", `${sum(columns.map(({ width }) => width + 10)) + 52}px`);
  list.addEventListener("scroll", () => (headings.style.translate = `${-list.scrollLeft}px`));
  return new LongList(list, {
    describe: (row) => [markOf(row.outcome), ...cells((column) => column.text(row))],
    choose,
    emptyText: "There is no row to show.",
  });
}

function cellText(row, dimension) {
  const text = dimension.bareText(dimension.read(row), ROW_DIGITS);
  if (dimension !== BOUNDARY) return text;
  return row.fails ? `fails ${row.fails} ${text}` : row.outcome;
}

function showRow(row) {
  byId("no-row").hidden = true;
  Object.assign(byId("row"), { hidden: false, className: `detail ${OUTCOMES[row.outcome].style}` });
  byId("row-name").textContent = `Row ${row.number}`;
  byId("row-verdict").textContent = outcomeText(row.outcome);
  byId("row-message").textContent = row.fails ? `It passes here, and fails just ${row.fails}.` : row.message;
  const values = [...PARAMS, SEED].map((each) => [each.name, each.text(each.read(row), 17)]);
  if (row.margin !== null) values.push(["margin", numberText(MARGIN.read(row), 5)]);
  setDefinitions(byId("row-params"), values);
  const texts = (record) => STATISTICS.map((_, statistic) => numberText(statisticOf(row, record, statistic), 5));
  const recordRow = (record, index) => tableRow(titleOf(record), "td", texts(index));
  byId("row-records").replaceChildren(tableRow("", "th", STATISTICS), ...data.records.map(recordRow));
  byId("row-records").hidden = data.records.length === 0;
  byId("repeat").hidden = !row.command;
  byId("repeat-what").textContent = row.outcome.startsWith("both ends") ? "the run at the upper end" : "this run";
  byId("row-command").textContent = row.command ?? "";
  byId("copy").textContent = "Copy";
}

function tableRow(heading, cellTag, texts) {
  const row = element("tr");
  row.append(element("th", "", heading), ...texts.map((text) => element(cellTag, "", text)));
  return row;
}

/** A browser may refuse the clipboard to a local file, so the command is also selected for the user to copy. */
function offerCopying(button, command) {
  button.addEventListener("click", () => {
    getSelection().selectAllChildren(command);
    navigator.clipboard?.writeText(command.textContent).then(
      () => (button.textContent = "Copied"),
      () => (button.textContent = "Selected"),
    );
  });
}
