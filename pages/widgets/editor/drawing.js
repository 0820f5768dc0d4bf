// Draws the marks of archesong/plots/scene.py as SVG. Styles are attributes, so that the picture
// looks the same once it is saved. point_editor.py joins the three scripts into one module.

const GAP = 8;
const EDGE = 10;
const LEGEND_ROW = 22;
const TITLE_ROW = 20;

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

function addText(parent, x, y, text, theme, attributes = {}) {
  const halo = { stroke: theme.paper, "stroke-width": 4, "stroke-linejoin": "round" };
  const style = { fill: theme.ink, "paint-order": "stroke", "pointer-events": "none", ...halo };
  return add(parent, "text", { x, y, ...style, ...attributes }, text);
}

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const each = (value, index) => (Array.isArray(value) ? value[index] : value);
const colourOf = (mark, theme) => (mark.colour === "ink" ? theme.ink : mark.colour);

const titleLines = (scene) => scene.title.split("\n").filter(Boolean);

// A panel has one scale for both axes. It shows the scene's view, and zooms out until all that can
// be dragged is in reach. A `fixedScale` keeps it still during a drag.
function panelOf(scene, left, top, width, height, fixedScale) {
  const [x0, y0, x1, y1] = scene.view;
  const [middleX, middleY] = [(x0 + x1) / 2, (y0 + y1) / 2];
  const heading = TITLE_ROW * titleLines(scene).length;
  const centre = [width / 2, (height + heading) / 2];
  let scale = Math.min(width / (x1 - x0), (height - heading) / (y1 - y0));
  for (const mark of scene.marks.filter((mark) => mark.handle || mark.ids?.length)) {
    for (const [x, y] of mark.points) {
      const room = y > middleY ? centre[1] : height - centre[1];
      const across = (centre[0] - EDGE) / Math.abs(x - middleX);
      scale = Math.min(scale, across, (room - EDGE) / Math.abs(y - middleY));
    }
  }
  scale = fixedScale ?? scale;
  const [originX, originY] = [centre[0] - scale * middleX, centre[1] + scale * middleY];
  const toPixels = ([x, y]) => [originX + scale * x, originY - scale * y];
  const toPlane = ([x, y]) => [(x - originX) / scale, (originY - y) / scale];
  return { scene, left, top, width, height, scale, toPixels, toPlane };
}

function symbolPath(symbol, [x, y], size) {
  const r = size / 2;
  const d = 1.25 * r;
  if (symbol === "diamond") return `M${x - d},${y}l${d},${-d}l${d},${d}l${-d},${d}z`;
  if (symbol === "square") return `M${x - r},${y - r}h${size}v${size}h${-size}z`;
  if (symbol === "x") return `M${x - r},${y - r}l${size},${size}m0,${-size}l${-size},${size}`;
  return `M${x - r},${y}a${r},${r} 0 1 0 ${size},0a${r},${r} 0 1 0 ${-size},0`;
}

function drawDots(group, mark, points, toPixels, theme) {
  const colour = colourOf(mark, theme);
  const places = points.map(toPixels);
  const paths = places.map((place, i) => symbolPath(mark.symbol, place, each(mark.size, i)));
  if (mark.symbol === "x" || mark.symbol === "circle-open") {
    add(group, "path", { d: paths.join(""), fill: "none", stroke: colour, "stroke-width": 2.5 });
  } else if (each(mark.size, 0) < 9) {
    add(group, "path", { d: paths.join(""), fill: colour });
  } else {
    for (const d of paths) add(group, "path", { d, fill: colour, stroke: theme.paper });
  }
}

// Each label stands on the side that faces away from the other dots, within the panel and clear
// of the labels before it.
function drawLabels(group, mark, panel, theme) {
  const places = mark.points.map(panel.toPixels);
  const middleY = places.reduce((sum, place) => sum + place[1], 0) / places.length;
  const taken = titleLines(panel.scene).map((line, i) => {
    const half = 4 * line.length;
    return { x: 10 + half, y: TITLE_ROW * (i + 1) - 5, half };
  });
  mark.labels.forEach((label, i) => {
    if (!label) return;
    const style = { "font-weight": 600, "font-size": 16, "text-anchor": "middle" };
    const text = addText(group, 0, 0, label, theme, style);
    const half = text.getComputedTextLength() / 2 + 3;
    const x = clamp(places[i][0], half, panel.width - half);
    const offset = Math.max(each(mark.size, i) / 2, 6) + 11;
    const side = places[i][1] > middleY + 1 ? 1 : -1;
    const isFree = (y) =>
      y >= 12 &&
      y <= panel.height - 9 &&
      taken.every((box) => Math.abs(box.y - y) > 15 || Math.abs(box.x - x) > box.half + half);
    const shifts = [offset, -offset, offset + 16, -offset - 16];
    const heights = shifts.map((shift) => places[i][1] + side * shift);
    const y = heights.find(isFree) ?? heights[0];
    taken.push({ x, y, half });
    text.setAttribute("transform", `translate(${x},${y + 5})`);
  });
}

function strokeOf(mark, theme, index) {
  return {
    stroke: colourOf(mark, theme),
    "stroke-width": each(mark.width, index),
    "stroke-dasharray": mark.dashed ? "5 5" : "none",
    "stroke-linejoin": "round",
    "stroke-linecap": "round",
  };
}

function drawOutline(group, mark, points, toPixels, theme) {
  add(group, "polygon", {
    points: points.map(toPixels).join(" "),
    fill: colourOf(mark, theme),
    "fill-opacity": mark.fill,
    ...strokeOf(mark, theme, 0),
  });
}

function drawSegments(group, mark, points, toPixels, theme) {
  const paths = points.map((ends) => `M${ends.map(toPixels).join("L")}`);
  const parts = Array.isArray(mark.width) ? paths : [paths.join("")];
  parts.forEach((d, i) => add(group, "path", { d, ...strokeOf(mark, theme, i) }));
}

function drawField(group, mark, points, toPixels, theme) {
  const canvas = document.createElement("canvas");
  [canvas.width, canvas.height] = [mark.values[0].length, mark.values.length];
  const context = canvas.getContext("2d");
  context.fillStyle = colourOf(mark, theme);
  mark.values.forEach((row, y) =>
    row.forEach((value, x) => {
      context.globalAlpha = value;
      context.fillRect(x, canvas.height - 1 - y, 1, 1);
    }),
  );
  const [[x, bottom], [right, y]] = points.map(toPixels);
  const box = { x, y, width: right - x, height: bottom - y, preserveAspectRatio: "none" };
  add(group, "image", { ...box, href: canvas.toDataURL() });
}

const DRAW = { Dots: drawDots, Outline: drawOutline, Segments: drawSegments, Field: drawField };

function drawPanel(svg, panel, theme, step) {
  const { scene, left, top, width, height } = panel;
  const box = add(svg, "svg", { x: left, y: top, width, height, class: "panel" });
  const frame = { x: 0.5, y: 0.5, width: width - 1, height: height - 1, rx: 8 };
  add(box, "rect", { ...frame, fill: theme.paper, stroke: theme.border });
  for (const mark of scene.marks) {
    const points = mark.steps[Math.min(step, mark.steps.length - 1)] ?? mark.points;
    const group = add(box, "g", { opacity: mark.opacity, "data-name": mark.name });
    DRAW[mark.kind](group, mark, points, panel.toPixels, theme);
    if (mark.labels?.length) drawLabels(group, mark, panel, theme);
    if (mark.handle) {
      group.dataset.handle = mark.handle;
      group.setAttribute("tabindex", 0);
      group.setAttribute("aria-label", `${mark.name}: the arrow keys move it`);
    }
  }
  titleLines(scene).forEach((line, i) =>
    addText(box, 10, TITLE_ROW * (i + 1), line, theme, { "font-weight": i ? 400 : 600 }),
  );
  return box;
}

// One entry for each name among the marks, in rows from `top`. Returns the height that they take.
function drawLegend(svg, scenes, top, width, theme) {
  const named = scenes.flatMap((scene) => scene.marks).filter((mark) => mark.name);
  let [x, y] = [2, top + 15];
  for (const mark of new Map(named.map((mark) => [mark.name, mark])).values()) {
    const entry = add(svg, "g");
    const swatch = add(entry, "g", { opacity: Math.max(mark.opacity, 0.6) });
    if (mark.kind === "Dots" || mark.kind === "Field") {
      const size = Math.min(each(mark.size ?? 12, 0) ?? 8, 12);
      const dot = { ...mark, symbol: mark.symbol ?? "square", size };
      drawDots(swatch, dot, [[11, 0]], (place) => place, theme);
    } else {
      add(swatch, "path", { d: "M0,0h18", ...strokeOf({ ...mark, width: 2.5 }, theme, 0) });
    }
    const length = 36 + addText(entry, 23, 5, mark.name, theme).getComputedTextLength();
    if (x > 2 && x + length - 12 > width) [x, y] = [2, y + LEGEND_ROW];
    entry.setAttribute("transform", `translate(${x},${y})`);
    x += length;
  }
  return named.length ? y + 11 - top : 0;
}

function saveSvg(svg, name) {
  const link = document.createElement("a");
  const text = new XMLSerializer().serializeToString(svg);
  link.href = URL.createObjectURL(new Blob([text], { type: "image/svg+xml" }));
  link.download = `${name}.svg`;
  link.click();
  URL.revokeObjectURL(link.href);
}
