// The names beside the objects in the scene.

/** Names the figures that have room for it. */
class Labels {
  /** When more objects of one type are in sight, they are a crowd, whose names would only hide it. */
  static CROWD = 12;
  static HEIGHT = 16;
  static WIDEST_TEXT = 180;
  /** An index into `placesBeside`. */
  static BELOW = 1;

  static widthOf(context, actor, time) {
    return context.measureText(shorten(context, actor.nameAt(time), Labels.WIDEST_TEXT)).width + 8;
  }

  constructor(context, camera, figures, time) {
    Object.assign(this, { context, camera, figures, time });
    this.taken = figures.filter((figure) => figure.isCompact);
  }

  draw(selected) {
    Object.assign(this.context, { font: LABEL_FONT, textAlign: "left", textBaseline: "middle" });
    const named = mainFigures(this.figures);
    if (named.has(selected)) this.drawLabel(named.get(selected), true);
    // Symbols that were moved apart come first, so that no other name takes the room that was left for theirs.
    for (const figure of named.values()) {
      if (figure.hasRoomForName && figure.actor !== selected) this.drawLabel(figure, false);
    }
    for (const group of groupBy([...named.values()].reverse(), (figure) => figure.actor.type).values()) {
      if (group.length > Labels.CROWD) continue;
      for (const figure of group) {
        if (figure.actor !== selected && !figure.hasRoomForName && this.deservesName(figure)) this.drawLabel(figure, false);
      }
    }
  }

  /** A name would hide a short line, such as a stop line, and beside a heap of symbols it could be any one's. */
  deservesName(figure) {
    const { actor, left, top, right, bottom } = figure;
    if (!figure.isCompact) return Math.max(right - left, bottom - top) > 60;
    const touches = (other) => other.actor && other.actor !== actor && other.isNear(left, top, right, bottom, -2);
    return figure.shape.kind === "box" || new Set(this.taken.filter(touches).map((other) => other.actor)).size < 2;
  }

  drawLabel(figure, isSelected) {
    const { context } = this;
    const text = shorten(context, figure.actor.nameAt(this.time), Labels.WIDEST_TEXT);
    const places = this.placesBeside(figure, Labels.widthOf(context, figure.actor, this.time));
    // The side that it had last comes first, so that a name does not hop about.
    const side = [figure.actor.labelSide, 0, 1, 2, 3].find((index) => this.isFree(places[index]));
    if (side === undefined && !isSelected) return;
    figure.actor.labelSide = side ?? 0;
    const place = places[figure.actor.labelSide];
    this.taken.push(place);
    context.beginPath();
    context.roundRect(place.left, place.top, place.right - place.left, Labels.HEIGHT, 4);
    fillPath(context, isSelected ? COLOURS.accent : `${COLOURS.card}d8`);
    context.fillStyle = isSelected ? COLOURS["on-accent"] : COLOURS.ink;
    context.fillText(text, place.left + 4, place.top + Labels.HEIGHT / 2 + 0.5);
  }

  /** Rectangles above, below, to the right and to the left. */
  placesBeside(figure, width) {
    const { left, top, right, bottom } = figure.isCompact ? figure : this.anchorOf(figure);
    const [x, y] = [(left + right - width) / 2, (top + bottom - Labels.HEIGHT) / 2];
    const corners = [[x, top - 5 - Labels.HEIGHT], [x, bottom + 5], [right + 5, y], [left - 5 - width, y]];
    return corners.map(([left, top]) => ({ left, top, right: left + width, bottom: top + Labels.HEIGHT }));
  }

  /** A spring is named at its middle, and a line or an area at its highest corner in sight. */
  anchorOf({ shape, corners, left, top, right, bottom }) {
    let [x, y] = [(left + right) / 2, (top + bottom) / 2];
    if (shape.kind === "spring") return { left: x - 9, right: x + 9, top: y - 9, bottom: y + 9 };
    for (let at = 0, highest = Infinity; at < corners.length; at += 2) {
      const isInSight = corners[at] > 0 && corners[at] < this.camera.width && corners[at + 1] > 0;
      if (isInSight && corners[at + 1] < highest) [x, y, highest] = [corners[at], corners[at + 1], corners[at + 1]];
    }
    return { left: x, right: x, top: y, bottom: y };
  }

  isFree({ left, top, right, bottom }) {
    const overlaps = (other) => overlap({ left, top, right, bottom }, other);
    const isInSight = left >= 0 && top >= 0 && right <= this.camera.width && bottom <= this.camera.height;
    return isInSight && !this.taken.some(overlaps);
  }
}
