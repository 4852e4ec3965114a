// Runs inside a gr.HTML, whose value is the backdrop:
//   owner      what the strokes belong to; a photo's id, and after a slash any face of it. Each keeps its own
//   picture    what to draw on
//   view       its left, top, width and height in the strokes' own units
//   widths     of each brush in those units; the panel's slider, if it has one, multiplies them
//   own, aged  optional landmarks. Strokes are then kept over the face at its own age, and stay on their piece of skin.
const INK = { wrinkle: "#f43f5e", smooth: "#38bdf8", protect: "#2dd4bf", erase: "#000" };
const OPACITY = 0.5;
const CANVAS_PX = 1024; // the longer side
const LEAST_STEP_PX = 4; // between the points of a stroke

const [pad, panel] = [element.closest(".block.pad"), element.closest(".pad-panel")];
const canvas = element.querySelector("canvas");
let picture = null;
const ink = document.createElement("canvas");
let backdrop = null;
let zoom = 1; // canvas pixels per unit
let owner = null;
const histories = {}; // for each owner, every state that Undo can return to
let history = [[]];
let drawing = null;
let linesShown = facecore.kept[`${pad.id}-lines`] ?? true;

const kept = () => JSON.parse(facecore.kept[`${pad.id}-strokes`] || "{}");
const photoOf = (name) => name.split("/")[0];

const rounded = (point) => point.map((along) => Math.round(along * 10) / 10);

// Move a point as the landmarks near it move.
const carried = ([x, y], from, to) => {
  if (!from) return rounded([x, y]);
  let [dx, dy, total] = [0, 0, 0];
  from.forEach(([fromX, fromY], index) => {
    const weight = ((fromX - x) ** 2 + (fromY - y) ** 2 + 16) ** -2;
    dx += weight * (to[index][0] - fromX);
    dy += weight * (to[index][1] - fromY);
    total += weight;
  });
  return rounded([x + dx / total, y + dy / total]);
};

const trace = ({ brush, width }, points) => {
  const pen = ink.getContext("2d");
  const [left, top] = backdrop.view;
  Object.assign(pen, { strokeStyle: INK[brush], lineWidth: width * zoom, lineCap: "round", lineJoin: "round" });
  pen.globalCompositeOperation = brush === "erase" ? "destination-out" : "source-over";
  pen.beginPath();
  [points[0], ...points].forEach(([x, y], index) => pen.lineTo((x - left) * zoom + (index ? 0.01 : 0), (y - top) * zoom));
  pen.stroke();
};

const paint = () => {
  const screen = canvas.getContext("2d");
  screen.globalAlpha = 1;
  screen.clearRect(0, 0, canvas.width, canvas.height);
  pad.toggleAttribute("data-ready", Boolean(backdrop));
  if (!backdrop) return;
  screen.drawImage(picture, 0, 0, canvas.width, canvas.height);
  screen.globalAlpha = OPACITY;
  if (linesShown || drawing) screen.drawImage(ink, 0, 0);
};

const retrace = () => {
  ink.getContext("2d").clearRect(0, 0, ink.width, ink.height);
  for (const stroke of backdrop ? history.at(-1) : []) {
    trace(stroke, stroke.points.map((point) => carried(point, backdrop.own, backdrop.aged)));
  }
  if (drawing && backdrop) trace(drawing, drawing.points);
  paint();
};

const changed = () => {
  if (!backdrop) return;
  retrace();
  const ofPhoto = Object.entries(kept()).filter(([name]) => photoOf(name) === photoOf(owner));
  facecore.keep(`${pad.id}-strokes`, JSON.stringify({ ...Object.fromEntries(ofPhoto), [owner]: history.at(-1) }));
  trigger("input");
};

const load = async () => {
  const value = props.value;
  const next = value ? JSON.parse(value) : null;
  if (next) {
    const image = Object.assign(new Image(), { src: next.picture });
    await image.decode();
    if (value !== props.value) return;
    picture = image;
    const size = next.view.slice(2);
    zoom = CANVAS_PX / Math.max(...size);
    for (const sheet of [canvas, ink]) [sheet.width, sheet.height] = size.map((side) => Math.round(side * zoom));
    if (next.owner !== owner) {
      [owner, drawing] = [next.owner, null];
      history = histories[owner] ??= owner in kept() ? [[], kept()[owner]] : [[]];
    }
  }
  backdrop = next;
  retrace();
};

const place = (event) => {
  const box = canvas.getBoundingClientRect();
  const { view } = backdrop;
  return [event.clientX - box.left, event.clientY - box.top].map((along, axis) => view[axis] + (along * view[2]) / box.width);
};

canvas.addEventListener("pointerdown", (event) => {
  if (!backdrop || drawing || event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId);
  const brush = panel.querySelector(".pad-brush input:checked").value;
  const width = backdrop.widths[brush] * (panel.querySelector("input[type=range]")?.value ?? 1);
  drawing = { pointer: event.pointerId, brush, width, points: [place(event)] };
  retrace();
});

canvas.addEventListener("pointermove", (event) => {
  if (event.pointerId !== drawing?.pointer || !backdrop) return;
  const [last, next] = [drawing.points.at(-1), place(event)];
  if (Math.hypot(next[0] - last[0], next[1] - last[1]) * zoom < LEAST_STEP_PX) return;
  drawing.points.push(next);
  trace(drawing, [last, next]);
  paint();
});

canvas.addEventListener("lostpointercapture", (event) => {
  if (event.pointerId !== drawing?.pointer) return;
  const { brush, width, points } = drawing;
  drawing = null;
  if (!backdrop) return;
  history.push([...history.at(-1), { brush, width, points: points.map((point) => carried(point, backdrop.aged, backdrop.own)) }]);
  changed();
});

(facecore.pads ??= {})[pad.id] = {
  undo() {
    if (backdrop && history.length > 1) history.pop();
    changed();
  },
  clear() {
    if (backdrop && history.at(-1).length) history.push([]);
    changed();
  },
  showLines(shown) {
    linesShown = shown;
    paint();
  },
};

watch("value", load);
load();
