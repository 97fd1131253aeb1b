// The plot of each record, with its reading and its extremes.

/** A value comes as text if JSON has no number for it, and as null from where the record was not running. */
const readPoint = ([time, value]) => [time, value === null ? null : Number(value)];

/** With as many digits as tell `value` from each of `neighbours`, short of those that are only errors of rounding. */
function formatDistinct(value, neighbours) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "∞");
  const looksLike = (other, digits) => formatNumber(other, digits) === formatNumber(value, digits);
  const others = neighbours.filter((other) => Number.isFinite(other) && !looksLike(other, 12));
  let digits = 6;
  while (others.some((other) => looksLike(other, digits))) digits++;
  return formatNumber(value, digits);
}

class RecordPlot extends Track {
  /** `faults` are the times at which something failed. */
  constructor(parent, record, faults, seek) {
    const [strip, caption, node] = ["strip", "caption", "track"].map((className) => element("div", className));
    node.append(element("canvas"), element("div", "cursor"));
    super(node, seek);
    Object.assign(this, { record, faults, points: record.points.map(readPoint), reading: element("b") });
    const name = element("span", "", record.name);
    name.title = record.name;
    caption.append(name, this.reading);
    if (record.least) caption.append(this.linkTo("min", record.least, seek), this.linkTo("max", record.greatest, seek));
    strip.append(caption, node);
    parent.append(strip);
    this.listenToPointer();
  }

  linkTo(word, extreme, seek) {
    const [time, value] = readPoint(extreme);
    const text = `${word} ${this.format(value, this.indexAt(time))} at ${formatTime(time)}`;
    const link = element("button", `link ${word}`, text);
    link.title = withUnit(String(value), this.record.unit);
    onClick(link, () => seek(time));
    return link;
  }

  listenToPointer() {
    const tip = element("div", "tip");
    tip.hidden = true;
    this.node.append(tip);
    this.node.addEventListener("pointermove", (event) => {
      const { x } = pointerIn(this.node, event);
      const time = clamp(Math.round(this.scale.value(x) / data.step) * data.step, data.start, data.end);
      const reading = this.readingAt(time);
      tip.textContent = `${reading.text} at ${formatTime(reading.time)}`;
      tip.hidden = false;
      const hasRoomOnRight = x + 12 + tip.offsetWidth < this.node.clientWidth;
      tip.style.left = `${Math.max(0, hasRoomOnRight ? x + 12 : x - 12 - tip.offsetWidth)}px`;
    });
    this.node.addEventListener("pointerleave", () => (tip.hidden = true));
  }

  /** Of the last point up to `time`, or -1. */
  indexAt(time) {
    return countLeading(this.points.length, (index) => this.points[index][0] <= time + INSTANT) - 1;
  }

  format(value, index) {
    const neighbours = [this.points[index - 1]?.[1], this.points[index + 1]?.[1]];
    return withUnit(formatDistinct(value, neighbours), this.record.unit);
  }

  /** The value as text, and the time that it is from. In a thinned record that may be earlier than `time`. */
  readingAt(time) {
    const index = this.indexAt(time);
    const [sampled, value] = this.points[index] ?? [time, null];
    if (value === null) return { text: "not recorded", time };
    return { text: this.format(value, index), time: this.record.thinned ? sampled : time };
  }

  paint(context) {
    const { frame } = this;
    const values = this.points.map(([, value]) => value).filter(Number.isFinite);
    const heights = new LinearScale(rangeOf(values, 0.05), frame.bottom - 7, frame.top + 7);
    drawHorizontalAxis(context, frame, this.timeTicks());
    if (values.length > 0) drawVerticalAxis(context, frame, heights.ticks(22));
    context.fillStyle = `${COLOURS.fail}50`;
    for (const x of new Set(this.faults.map((time) => Math.floor(this.scale.pixel(time))))) {
      context.fillRect(x, frame.top, 1, frame.bottom);
    }
    this.traceCurve(context, heights);
    context.lineCap = "round";
    strokePath(context, COLOURS.accent, 1.5);
  }

  traceCurve(context, heights) {
    context.beginPath();
    let isJoined = false;
    for (const [time, value] of this.points) {
      if (Number.isFinite(value)) {
        const [x, y] = [this.scale.pixel(time), heights.pixel(value)];
        // The short stroke makes a dot of a value that stands alone between gaps.
        if (!isJoined) context.moveTo(x - 0.5, y);
        context.lineTo(x, y);
      }
      isJoined = Number.isFinite(value);
    }
  }

  show(time) {
    const reading = this.readingAt(time);
    const isOld = reading.time < time - INSTANT;
    setText(this.reading, isOld ? `${reading.text} at ${formatTime(reading.time)}` : reading.text);
  }
}
