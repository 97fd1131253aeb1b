// What both pages need: the data, numbers as text, canvases and long lists.
// The data holds users' text, so it reaches the page only as textContent, as an attribute's value or on a canvas.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const DARK_SCHEME = matchMedia("(prefers-color-scheme: dark)");

/** The style sheet's colours, for canvases. They change with the system's scheme, so read them when drawing. */
const COLOURS = {};

function readColours() {
  const style = getComputedStyle(document.documentElement);
  const surfaces = ["rule", "grid", "ground", "card", "rail"];
  const inks = ["ink", "muted", "accent", "on-accent", "pass", "fail", "error", "warning", "other"];
  for (const name of [...surfaces, ...inks]) COLOURS[name] = style.getPropertyValue(`--${name}`).trim();
}
readColours();
// This listener is the first, so all that redraw find the new colours.
DARK_SCHEME.addEventListener("change", readColours);

const SMALL_FONT = "11px system-ui, sans-serif";
const LABEL_FONT = "12px system-ui, sans-serif";

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** How many of `length` items satisfy `holds`, given that those that do come first. */
function countLeading(length, holds) {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (holds(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function formatNumber(value, digits = 4) {
  if (value === null) return "–";
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e12)) return Number(value.toPrecision(digits)).toExponential();
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

const formatCount = (count) => count.toLocaleString("en");
const formatShare = (count, total) => formatCount(count) + (count === total ? "" : ` of ${formatCount(total)}`);
const withUnit = (text, unit) => (unit ? `${text} ${unit}` : text);

function element(tag, className = "", text = "") {
  return Object.assign(document.createElement(tag), { className, textContent: text });
}

/** A click on `button` leaves the focus where it is, so that Space does not press it again. */
function onClick(button, handle) {
  button.addEventListener("click", handle);
  button.addEventListener("mousedown", (event) => event.preventDefault());
}

/** Leaves equal text alone, which spares a layout and keeps what the user has selected. */
function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Fills a `dl` from pairs of a term and its text. */
function setDefinitions(list, pairs) {
  if (list.children.length !== 2 * pairs.length) {
    list.replaceChildren(...pairs.flatMap(() => [element("dt"), element("dd")]));
  }
  pairs.flat().forEach((text, index) => setText(list.children[index], text));
}

function setOptions(select, labels, chosen = 0) {
  select.replaceChildren(...labels.map((label) => element("option", "", label)));
  select.selectedIndex = chosen;
}

function showHeader() {
  document.title = data.title;
  byId("title").textContent = data.title;
  byId("notes").replaceChildren(...data.notes.map((note) => element("li", "", note)));
  byId("notes").hidden = data.notes.length === 0;
}

/** Where a pointer's event happened within `node`, in CSS pixels. */
function pointerIn(node, event) {
  const { left, top } = node.getBoundingClientRect();
  return { x: event.clientX - left, y: event.clientY - top };
}

/** Clears a canvas and gives it a size in CSS pixels, in which the returned context draws. */
function prepareCanvas(canvas, width = canvas.clientWidth, height = canvas.clientHeight) {
  const [columns, rows] = [width, height].map((length) => Math.max(1, Math.round(length * devicePixelRatio)));
  if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
  const context = canvas.getContext("2d");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.clearRect(0, 0, width + 1, height + 1);
  context.lineJoin = "round";
  return context;
}

/** Calls `handle` once `node` is laid out, and whenever it must be drawn again for a new size or scheme. */
function onResize(node, handle) {
  new ResizeObserver(() => handle()).observe(node);
  DARK_SCHEME.addEventListener("change", () => handle());
}

/** A list of any length, which has elements only for the rows in sight. */
class LongList {
  static ROW_HEIGHT = 26;

  /**
   * `describe` gives an item's cells, `choose` hears of the user's choice, and `isAbsent` dims an item.
   * `update` brings the cells of a row up to date, if they change with time.
   */
  constructor(node, { describe, choose, emptyText, isAbsent = () => false, update = () => {} }) {
    Object.assign(this, { node, describe, choose, isAbsent, update, items: [], chosen: null, rows: new Map() });
    this.spacer = element("div");
    this.emptyNote = element("p", "empty", emptyText);
    node.append(this.emptyNote, this.spacer);
    node.tabIndex = 0;
    node.setAttribute("role", "listbox");
    node.addEventListener("scroll", () => this.refresh());
    node.addEventListener("keydown", (event) => this.onKey(event));
    onResize(node, () => this.refresh());
  }

  setItems(items) {
    this.items = items;
    this.rows.clear();
    this.spacer.replaceChildren();
    this.spacer.style.height = `${items.length * LongList.ROW_HEIGHT}px`;
    this.emptyNote.hidden = items.length > 0;
    this.refresh();
  }

  setChosen(item) {
    this.chosen = item;
    this.reveal(this.items.indexOf(item));
    this.refresh();
  }

  reveal(index) {
    if (index < 0) return;
    const top = index * LongList.ROW_HEIGHT;
    this.node.scrollTop = clamp(this.node.scrollTop, top + LongList.ROW_HEIGHT - this.node.clientHeight, top);
  }

  refresh() {
    const first = Math.floor(this.node.scrollTop / LongList.ROW_HEIGHT);
    const end = Math.min(this.items.length, first + Math.ceil(this.node.clientHeight / LongList.ROW_HEIGHT) + 1);
    for (const [index, row] of this.rows) {
      if (index >= first && index < end) continue;
      row.remove();
      this.rows.delete(index);
    }
    for (let index = first; index < end; index++) {
      const row = this.rows.get(index) ?? this.addRow(index);
      const isChosen = String(this.items[index] === this.chosen);
      if (row.getAttribute("aria-selected") !== isChosen) row.setAttribute("aria-selected", isChosen);
      row.classList.toggle("absent", this.isAbsent(this.items[index]));
      this.update(this.items[index], row.children);
    }
  }

  addRow(index) {
    const row = element("div", "row");
    row.setAttribute("role", "option");
    Object.assign(row.style, { top: `${index * LongList.ROW_HEIGHT}px`, height: `${LongList.ROW_HEIGHT}px` });
    row.append(...this.describe(this.items[index]));
    row.addEventListener("click", () => this.choose(this.items[index]));
    // Screen readers go by the document's order.
    const following = Math.min(...[...this.rows.keys()].filter((other) => other > index));
    this.spacer.insertBefore(row, this.rows.get(following) ?? null);
    this.rows.set(index, row);
    return row;
  }

  onKey(event) {
    const move = { ArrowDown: 1, ArrowUp: -1, PageDown: 10, PageUp: -10 }[event.key];
    if (!move || this.items.length === 0) return;
    event.preventDefault();
    this.choose(this.items[clamp(this.items.indexOf(this.chosen) + move, 0, this.items.length - 1)]);
  }
}
