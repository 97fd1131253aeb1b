// Moves apart the symbols that would hide each other. A thin line leads from each to its true place.

/** More symbols in sight than this are a crowd, for which there is no room. */
const MOST_SPREAD_SYMBOLS = 150;

/** The moves that a symbol may make, in pixels, the shortest first. */
const SYMBOL_MOVES = (() => {
  const moves = [];
  for (let x = -168; x <= 168; x += 14) {
    for (let y = -168; y <= 168; y += 14) moves.push({ x, y });
  }
  return moves.sort((one, other) => Math.hypot(one.x, one.y) - Math.hypot(other.x, other.y));
})();

const overlap = (one, other) =>
  one.left < other.right && one.right > other.left && one.top < other.bottom && one.bottom > other.top;

const shifted = ({ left, top, right, bottom }, { x, y }) => ({
  left: left + x,
  top: top + y,
  right: right + x,
  bottom: bottom + y,
});

/** All the symbols of one object, such as a frame and the sign in it, which move together. */
class Emblem {
  constructor(figures) {
    this.figures = figures;
    this.actor = figures[0].actor;
    this.left = Math.min(...figures.map((figure) => figure.left));
    this.top = Math.min(...figures.map((figure) => figure.top));
    this.right = Math.max(...figures.map((figure) => figure.right));
    this.bottom = Math.max(...figures.map((figure) => figure.bottom));
  }

  /** The rectangle that it needs with its name below it. */
  roomWithName(context, time) {
    const middle = (this.left + this.right) / 2;
    const reach = Math.max(this.right - this.left, Labels.widthOf(context, this.actor, time)) / 2 + 2;
    return { left: middle - reach, top: this.top - 2, right: middle + reach, bottom: this.bottom + Labels.HEIGHT + 7 };
  }

  moveBy(move) {
    for (const figure of this.figures) {
      figure.corners = [figure.corners[0] + move.x, figure.corners[1] + move.y];
      figure.measure(symbolReach(figure.shape));
      figure.hasRoomForName = true;
    }
    this.actor.labelSide = Labels.BELOW;
  }
}

/** Moves the symbols among `figures` that overlap, and gives a line for each from its true place to its new one. */
function spreadSymbols(context, figures, camera, time) {
  const byActor = groupBy(figures.filter((figure) => figure.shape.kind === "symbol"), (figure) => figure.actor);
  if (byActor.size > MOST_SPREAD_SYMBOLS) return [];
  const emblems = [...byActor.values()].map((own) => new Emblem(own));
  const bunched = emblems.filter((one) => emblems.some((other) => other !== one && overlap(one, other)));
  const taken = emblems.filter((emblem) => !bunched.includes(emblem));
  const isInSight = ({ left, top, right, bottom }) =>
    left >= 0 && top >= 0 && right <= camera.width && bottom <= camera.height;
  const leaders = [];
  context.font = LABEL_FONT;
  for (const emblem of bunched) {
    const room = emblem.roomWithName(context, time);
    const fits = (move) => {
      const place = shifted(room, move);
      return isInSight(place) && !taken.some((other) => overlap(place, other));
    };
    // The move that it made last at this scale comes first, so that a symbol does not hop about.
    const last = emblem.actor.lastMove;
    const move = last?.scale === camera.scale && fits(last) ? last : SYMBOL_MOVES.find(fits);
    if (!move) continue;
    emblem.actor.lastMove = { ...move, scale: camera.scale };
    taken.push(shifted(room, move));
    const [x, y] = emblem.figures[0].corners;
    if (move.x !== 0 || move.y !== 0) leaders.push([x, y, x + move.x, y + move.y]);
    emblem.moveBy(move);
  }
  return leaders;
}

function drawLeaders(context, leaders) {
  for (const leader of leaders) {
    tracePath(context, leader, false);
    strokePath(context, `${COLOURS.ink}70`, 1);
    context.beginPath();
    context.arc(leader[0], leader[1], 2, 0, 2 * Math.PI);
    fillPath(context, COLOURS.ink);
  }
}
