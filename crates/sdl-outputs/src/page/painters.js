// How each kind of shape is drawn, and in what order.

function tracePath(context, corners, isClosed) {
  context.beginPath();
  for (let at = 0; at < corners.length; at += 2) context.lineTo(corners[at], corners[at + 1]);
  if (isClosed) context.closePath();
}

function strokePath(context, colour, width, dashes = null) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  if (dashes) context.setLineDash(dashes);
  context.stroke();
  if (dashes) context.setLineDash([]);
}

function fillPath(context, colour) {
  context.fillStyle = colour;
  context.fill();
}

/** For the types that have no colour of their own. Each shows on both a pale and a dark ground. */
const TYPE_COLOURS = ["#5b9bdc", "#e8963a", "#4dbb8a", "#d873b4", "#c9bb3c", "#9d86e6", "#45bccb", "#b08968"];

/** Gives each type that is drawn as a plain box the next colour, in the order in which they appear. */
function colourTypes(actors) {
  const plain = actors.filter((actor) => actor.mainShape?.isPlain);
  [...groupBy(plain, (actor) => actor.type).values()].forEach((group, index) => {
    for (const actor of group) actor.colour = TYPE_COLOURS[index % TYPE_COLOURS.length];
  });
}

const lightenedColours = new Map();

/** Models choose their colours for a pale ground, so on a dark one their dark lines are lightened. */
function legible(colour) {
  if (!DARK_SCHEME.matches) return colour;
  if (!lightenedColours.has(colour)) lightenedColours.set(colour, lightenedIfDark(colour));
  return lightenedColours.get(colour);
}

function lightenedIfDark(colour) {
  // A canvas gives any opaque colour of CSS back as #rrggbb.
  const context = document.createElement("canvas").getContext("2d");
  context.fillStyle = colour;
  if (!context.fillStyle.startsWith("#")) return colour;
  const parts = [1, 3, 5].map((at) => parseInt(context.fillStyle.slice(at, at + 2), 16));
  const brightness = 0.3 * parts[0] + 0.59 * parts[1] + 0.11 * parts[2];
  return brightness < 100 ? `rgb(${parts.map((part) => Math.round(part + 0.55 * (255 - part))).join()})` : colour;
}

const lineColour = (shape) => legible(shape.stroke ?? shape.fill ?? COLOURS.ink);
const thinDashes = (shape) => (shape.dashed ? [7, 5] : null);

/** How each kind of shape is drawn, from the lowest layer to the highest. */
const PAINTERS = {
  area(context, { shape, corners }) {
    tracePath(context, corners, true);
    if (shape.fill) fillPath(context, shape.fill);
    // An edge in the colour of the fill closes the seams between neighbours, and keeps a distant road in sight.
    strokePath(context, lineColour(shape), shape.stroke && !shape.scenery ? 1.5 : 1, thinDashes(shape));
  },

  line(context, { shape, corners, scale }) {
    tracePath(context, corners, false);
    if (!shape.width) return strokePath(context, lineColour(shape), shape.scenery ? 1 : 1.5, thinDashes(shape));
    // From afar, marks of a true width fade, or they would hide their road.
    const width = shape.width * scale;
    if (shape.scenery && width < 0.04) return;
    if (shape.scenery) context.globalAlpha = Math.min(1, width * 2);
    const dash = Math.max(3 * scale, 2 * width);
    const dashes = shape.dashed && dash > 1 ? [dash, 1.5 * dash] : null;
    strokePath(context, lineColour(shape), Math.max(width, shape.scenery ? 1 : 3), dashes);
    context.globalAlpha = 1;
  },

  spring(context, { shape, corners: [fromX, fromY, toX, toY] }) {
    const [alongX, alongY] = [toX - fromX, toY - fromY];
    const length = Math.hypot(alongX, alongY) || 1;
    const [turns, swing] = [12, Math.min(9, length / 14) / length];
    context.beginPath();
    const lineTo = (share, side) =>
      context.lineTo(fromX + share * alongX - side * alongY, fromY + share * alongY + side * alongX);
    lineTo(0, 0);
    lineTo(0.15, 0);
    for (let turn = 0; turn < turns; turn++) lineTo(0.15 + (0.7 * (turn + 0.5)) / turns, turn % 2 ? swing : -swing);
    lineTo(0.85, 0);
    lineTo(1, 0);
    strokePath(context, lineColour(shape), length < 80 ? 1 : 1.5, thinDashes(shape));
  },

  box(context, figure) {
    const { shape, corners } = figure;
    if (shape.isPlain) return drawPlainBox(context, figure);
    tracePath(context, corners, true);
    if (shape.fill) fillPath(context, shape.fill);
    const length = Math.hypot(corners[2] - corners[0], corners[3] - corners[1]);
    if (length < 9 && shape.fill) return;
    strokePath(context, shape.stroke ?? "#00000080", 1, thinDashes(shape));
    drawFrontMark(context, corners, length, shape.stroke ?? "#00000080");
  },

  symbol(context, { shape, corners: [x, y] }) {
    context.save();
    context.translate(x, y);
    Object.assign(context, { font: "bold 9px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    context.setLineDash(shape.dashed ? [3, 2] : []);
    // A symbol's dark lines lie partly on its pale fill and partly on the ground, so they get a halo to show on both.
    if (DARK_SCHEME.matches && shape.stroke) {
      Object.assign(context, { strokeStyle: `${COLOURS.ink}b0`, lineWidth: 3 });
      if (shape.outline) context.stroke(shape.outline);
      if (shape.text) context.strokeText(shape.text, 0, 0.5);
    }
    Object.assign(context, { fillStyle: shape.fill ?? "transparent", strokeStyle: shape.stroke ?? "transparent" });
    context.lineWidth = 1.25;
    if (shape.outline) {
      context.fill(shape.outline);
      context.stroke(shape.outline);
    }
    if (shape.text) {
      context.fillStyle = shape.stroke ?? COLOURS.ink;
      context.fillText(shape.text, 0, 0.5);
    }
    context.restore();
  },
};
const LAYERS = Object.keys(PAINTERS);

/** In pixels: a plain box that is smaller has no room for an arrow within it. */
const SMALLEST_BOX_WITH_ARROW = 14;

/** A box in its type's colour, with an arrow along its velocity. From afar, the arrow alone stands for it. */
function drawPlainBox(context, { actor, corners, course }) {
  const length = Math.hypot(corners[2] - corners[0], corners[3] - corners[1]);
  const width = Math.hypot(corners[4] - corners[2], corners[5] - corners[3]);
  const [x, y] = [(corners[0] + corners[4]) / 2, (corners[1] + corners[5]) / 2];
  const colour = actor.colour ?? TYPE_COLOURS[0];
  if (course !== null && Math.max(length, width) < SMALLEST_BOX_WITH_ARROW) {
    return drawArrow(context, x, y, course, 7, colour);
  }
  tracePath(context, corners, true);
  fillPath(context, colour);
  if (length < 9) return;
  strokePath(context, "#00000080", 1);
  if (course === null) drawFrontMark(context, corners, length, "#00000080");
  else drawArrow(context, x, y, course, Math.max(4, 0.35 * Math.min(length, width)), "#000000a0");
}

function drawArrow(context, x, y, angle, reach, colour) {
  const [alongX, alongY] = [reach * Math.cos(angle), reach * Math.sin(angle)];
  context.beginPath();
  for (const [ahead, aside] of [[1, 0], [-0.8, 0.6], [-0.4, 0], [-0.8, -0.6]]) {
    context.lineTo(x + ahead * alongX - aside * alongY, y + ahead * alongY + aside * alongX);
  }
  fillPath(context, colour);
}

/** An arrowhead just behind a box's front. */
function drawFrontMark(context, [rearX, rearY, leftX, leftY, rightX, rightY], length, colour) {
  const depth = Math.min(0.3, (0.5 * Math.hypot(rightX - leftX, rightY - leftY)) / length);
  const lineTo = (back, across) =>
    context.lineTo(
      leftX + back * (rearX - leftX) + across * (rightX - leftX),
      leftY + back * (rearY - leftY) + across * (rightY - leftY),
    );
  context.beginPath();
  lineTo(0.3 * depth, 0.5);
  lineTo(1.3 * depth, 0.2);
  lineTo(1.3 * depth, 0.8);
  fillPath(context, colour);
}

/** The "figures" or the "scenery" of some actors that `camera` sees at `time`, in the order of drawing. */
function figuresOf(actors, part, time, camera) {
  const layers = Object.fromEntries(LAYERS.map((kind) => [kind, []]));
  for (const actor of actors) {
    const pose = camera.sees(part === "scenery" ? actor.sceneryBounds : actor.figureBounds, 200) && actor.poseAt(time);
    if (!pose) continue;
    for (const shape of pose.style[part]) {
      const figure = new Figure(actor, shape, pose, camera);
      if (figure.isNear(0, 0, camera.width, camera.height, 10)) layers[shape.kind].push(figure);
    }
  }
  return Object.values(layers).flat();
}

function drawFigures(context, figures) {
  for (const figure of figures) PAINTERS[figure.shape.kind](context, figure);
}

/** Of each object's figures, the one that stands for it: the widest in its highest layer, such as a symbol's frame. */
function mainFigures(figures) {
  const main = new Map();
  for (const figure of figures) {
    const rival = main.get(figure.actor);
    const isWider = () => figure.right - figure.left > rival.right - rival.left;
    if (rival?.shape.kind !== figure.shape.kind || isWider()) main.set(figure.actor, figure);
  }
  return main;
}
