// The objects of a run: where each is at a given time, what it is called, and what its fields hold.

/** The least and greatest x, y and z of some points. */
class Bounds {
  low = [Infinity, Infinity, Infinity];
  high = [-Infinity, -Infinity, -Infinity];

  addPoints(numbers, start, count) {
    for (let index = 0; index < 3 * count; index++) {
      const value = numbers[start + index];
      const axis = index % 3;
      if (value < this.low[axis]) this.low[axis] = value;
      if (value > this.high[axis]) this.high[axis] = value;
    }
    return this;
  }

  add(other) {
    return other.isEmpty ? this : this.addPoints([...other.low, ...other.high], 0, 2);
  }

  get isEmpty() {
    return this.low[0] > this.high[0];
  }

  get centre() {
    return this.low.map((low, axis) => (this.isEmpty ? 0 : (low + this.high[axis]) / 2));
  }

  span(axis) {
    return this.isEmpty ? 0 : this.high[axis] - this.low[axis];
  }
}

/** Each style's shapes, with where their points begin among a key's numbers. */
const STYLES = data.styles.map((shapes) => {
  let size = 0;
  const placed = shapes.map((shape) => {
    const offset = size;
    size += 3 * shape.points;
    // A plain box has no colours of its own. Its third point is no part of it, and only tells which way it moves.
    const isPlain = shape.kind === "box" && shape.points === 3;
    const outline = shape.path ? new Path2D(shape.path) : null;
    return { ...shape, points: isPlain ? 2 : shape.points, isPlain, offset, outline };
  });
  const drawn = placed.filter((shape) => shape.points > 0);
  return { size, scenery: drawn.filter((shape) => shape.scenery), figures: drawn.filter((shape) => !shape.scenery) };
});

/** Far less than a step, and far more than the error of rounding a time. */
const INSTANT = data.step * 1e-4;

/** How many of some pairs of a step and a value have come by `time`. The first always counts. */
function countUpTo(pairs, time) {
  const step = (time + INSTANT) / data.step;
  return Math.max(1, countLeading(pairs.length, (index) => pairs[index][0] <= step));
}

/** An object of the run, with its history. */
class Actor {
  constructor({ id, name, type, from, to, keys, fields }) {
    Object.assign(this, { id, name, type, from, to, changes: fields });
    this.names = fields.filter(([, change]) => "name" in change).map(([step, change]) => [step, change.name]);
    this.figureBounds = new Bounds();
    this.sceneryBounds = new Bounds();
    this.indexKeys(keys);
    this.decodeKeys(keys);
    // An object may live for a while before it has a shape.
    this.appears = Math.max(from, ((this.steps[0] ?? 0) - 0.5) * data.step);
    this.pose = { style: null, numbers: null, start: 0 };
    this.blend = [];
    this.labelSide = 0;
    this.knownFields = { count: 0, texts: new Map() };
  }

  /** Finds each key's step and style, and where its numbers will begin. */
  indexKeys(keys) {
    let count = 0;
    for (let at = 0; at < keys.length; at += 2 + STYLES[keys[at + 1]].size) count++;
    this.steps = new Float64Array(count);
    this.styles = new Uint32Array(count);
    this.starts = new Uint32Array(count + 1);
    for (let key = 0; key < count; key++) {
      const at = this.starts[key] + 2 * key;
      this.steps[key] = (key > 0 ? this.steps[key - 1] : 0) + keys[at];
      this.styles[key] = keys[at + 1];
      this.starts[key + 1] = this.starts[key] + STYLES[keys[at + 1]].size;
    }
  }

  /** Adds up the differences into metres. */
  decodeKeys(keys) {
    const numbers = (this.numbers = new Float64Array(this.starts[this.steps.length]));
    const quanta = [];
    for (let key = 0, known = 0; key < this.steps.length; key++) {
      const { size, figures, scenery } = this.styleOf(key);
      const start = this.starts[key];
      for (let index = 0; index < size; index++) {
        quanta[index] = (index < known ? quanta[index] : 0) + keys[start + 2 * key + 2 + index];
        numbers[start + index] = quanta[index] * data.quantum;
      }
      known = size;
      for (const shape of figures) this.figureBounds.addPoints(numbers, start + shape.offset, shape.points);
      for (const shape of scenery) this.sceneryBounds.addPoints(numbers, start + shape.offset, shape.points);
    }
  }

  styleOf(key) {
    return STYLES[this.styles[key]];
  }

  get isDrawn() {
    return this.numbers.length > 0;
  }

  get isStill() {
    return this.steps.length === 1;
  }

  /** The shape that stands for the object when it first appears. */
  get mainShape() {
    return this.isDrawn ? (this.styleOf(0).figures[0] ?? this.styleOf(0).scenery[0]) : undefined;
  }

  /** The same, at the moment of its life that is nearest to `time`. */
  mainShapeAt(time) {
    if (!this.isDrawn) return undefined;
    const { figures, scenery } = this.styleOf(this.keyAt(time));
    return figures[0] ?? scenery[0];
  }

  nameAt(time) {
    return this.names[countUpTo(this.names, time) - 1]?.[1] ?? this.name;
  }

  livesAt(time) {
    return time >= this.from - INSTANT && (this.to === null || time <= this.to + INSTANT);
  }

  keyAt(time) {
    const step = (time + INSTANT) / data.step;
    return Math.max(0, countLeading(this.steps.length, (key) => this.steps[key] <= step) - 1);
  }

  /** The style and the points at `time`, or null if nothing is drawn then. The next call overwrites the result. */
  poseAt(time) {
    if (!this.isDrawn || !this.livesAt(time) || time < this.appears - INSTANT) return null;
    const key = this.keyAt(time);
    const { pose, numbers } = this;
    pose.style = this.styleOf(key);
    pose.numbers = numbers;
    pose.start = this.starts[key];
    const { size } = pose.style;
    const share = this.shareOfNextKey(key, time / data.step);
    if (share > 0) {
      for (let index = 0, at = pose.start; index < size; index++, at++) {
        this.blend[index] = numbers[at] + share * (numbers[at + size] - numbers[at]);
      }
      pose.numbers = this.blend;
      pose.start = 0;
    }
    return size > 0 ? pose : null;
  }

  /** A key is stored only after a change, so the motion towards it began at the sample before it at the earliest. */
  shareOfNextKey(key, step) {
    if (!this.hasLikeSuccessor(key) || this.jumpsAfter(key)) return 0;
    const end = this.steps[key + 1];
    const begin = Math.max(this.steps[key], end - data.interval);
    return end > begin ? (step - begin) / (end - begin) : 0;
  }

  hasLikeSuccessor(key) {
    return key >= 0 && key + 1 < this.steps.length && this.styleOf(key).size === this.styleOf(key + 1).size;
  }

  /** How far the first point moves from this key to the next. */
  strideAfter(key) {
    if (!this.hasLikeSuccessor(key)) return 0;
    const change = (axis) => this.numbers[this.starts[key + 1] + axis] - this.numbers[this.starts[key] + axis];
    return Math.sqrt(change(0) ** 2 + change(1) ** 2 + change(2) ** 2);
  }

  /** Whether the object was put somewhere else, and so must not be seen to glide there. */
  jumpsAfter(key) {
    return this.strideAfter(key) > 5 * Math.max(this.strideAfter(key - 1), this.strideAfter(key + 1), data.quantum);
  }

  /** The middle of the main shape, at the moment of the object's life that is nearest to `time`. */
  positionAt(time) {
    const pose = this.poseAt(clamp(time, this.appears, this.to ?? Infinity));
    if (!pose) return null;
    const shape = pose.style.figures[0] ?? pose.style.scenery[0];
    return new Bounds().addPoints(pose.numbers, pose.start + shape.offset, shape.points).centre;
  }

  /** Pairs of a field's name and its text, with the fields that ever change first. */
  fieldsAt(time) {
    // Playing forwards reads each change once.
    const count = countUpTo(this.changes, time);
    if (count < this.knownFields.count) this.knownFields = { count: 0, texts: new Map() };
    for (const [, change] of this.changes.slice(this.knownFields.count, count)) {
      for (const [name, text] of Object.entries(change)) this.knownFields.texts.set(name, text);
    }
    this.knownFields.count = count;
    this.changingFields ??= new Set(this.changes.slice(1).flatMap(([, change]) => Object.keys(change)));
    const changes = ([name]) => this.changingFields.has(name);
    return [...this.knownFields.texts].sort((one, other) => changes(other) - changes(one));
  }

  /** The moment that `fieldsAt(time)` tells of, which in a thinned run may be earlier than `time`. */
  timeOfFields(time) {
    if (time >= data.end - INSTANT && this.to === null) return data.end;
    // An object is not sampled at the end of the instant in which it is destroyed.
    const lastSampled = this.to === null ? Infinity : Math.round(this.to / data.step) - 1;
    const step = Math.min((time + INSTANT) / data.step, lastSampled);
    const lastRegular = Math.floor(step / data.fieldInterval) * data.fieldInterval;
    const [lastChange] = this.changes[countUpTo(this.changes, time) - 1];
    return Math.max(lastRegular, lastChange) * data.step;
  }
}
