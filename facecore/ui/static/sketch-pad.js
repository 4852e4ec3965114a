// Runs inside a gr.HTML, whose value is the aged face with its landmarks at its own age and at the target.
// Strokes are kept over the face at its own age, so they stay on their piece of skin as the target changes.
const INK = { wrinkle: "#f43f5e", smooth: "#38bdf8", erase: "#000" };
const OPACITY = 0.5;
const LEAST_STEP = 2; // pad pixels between the points of a stroke

const canvas = element.querySelector("canvas");
let picture = null;
const ink = Object.assign(document.createElement("canvas"), { width: canvas.width, height: canvas.height });
let backdrop = null;
let face = null;
let history = [[]]; // every state that Undo can return to
let drawing = null;
let linesShown = true;

// Move a point as the landmarks near it move.
const carried = ([x, y], from, to) => {
  let [dx, dy, total] = [0, 0, 0];
  from.forEach(([fromX, fromY], index) => {
    const weight = ((fromX - x) ** 2 + (fromY - y) ** 2 + 16) ** -2;
    dx += weight * (to[index][0] - fromX);
    dy += weight * (to[index][1] - fromY);
    total += weight;
  });
  return [x + dx / total, y + dy / total].map((along) => Math.round(along * 10) / 10);
};

const trace = (brush, points) => {
  const pen = ink.getContext("2d");
  const zoom = ink.width / backdrop.side;
  Object.assign(pen, { strokeStyle: INK[brush], lineWidth: backdrop.widths[brush] * zoom, lineCap: "round", lineJoin: "round" });
  pen.globalCompositeOperation = brush === "erase" ? "destination-out" : "source-over";
  pen.beginPath();
  [points[0], ...points].forEach(([x, y], index) => pen.lineTo(x * zoom + (index ? 0.01 : 0), y * zoom));
  pen.stroke();
};

const paint = () => {
  const screen = canvas.getContext("2d");
  screen.globalAlpha = 1;
  screen.clearRect(0, 0, canvas.width, canvas.height);
  element.closest("#sketch-pad").toggleAttribute("data-ready", Boolean(backdrop));
  if (!backdrop) return;
  screen.drawImage(picture, 0, 0, canvas.width, canvas.height);
  screen.globalAlpha = OPACITY;
  if (linesShown || drawing) screen.drawImage(ink, 0, 0);
};

const retrace = () => {
  ink.getContext("2d").clearRect(0, 0, ink.width, ink.height);
  for (const { brush, points } of backdrop ? history.at(-1) : []) {
    trace(brush, points.map((point) => carried(point, backdrop.own, backdrop.aged)));
  }
  if (drawing && backdrop) trace(drawing.brush, drawing.points);
  paint();
};

const changed = () => {
  retrace();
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
    if (next.face !== face) {
      const hadStrokes = history.at(-1).length;
      [face, history, drawing] = [next.face, [[]], null];
      if (hadStrokes) trigger("input");
    }
  }
  backdrop = next;
  retrace();
};

const place = (event) => {
  const box = canvas.getBoundingClientRect();
  return [event.clientX - box.left, event.clientY - box.top].map((along) => (along * backdrop.side) / box.width);
};

canvas.addEventListener("pointerdown", (event) => {
  if (!backdrop || drawing || event.button !== 0) return;
  canvas.setPointerCapture(event.pointerId);
  const brush = document.querySelector("#sketch-brush input:checked").value;
  drawing = { pointer: event.pointerId, brush, points: [place(event)] };
  retrace();
});

canvas.addEventListener("pointermove", (event) => {
  if (event.pointerId !== drawing?.pointer || !backdrop) return;
  const [last, next] = [drawing.points.at(-1), place(event)];
  if (Math.hypot(next[0] - last[0], next[1] - last[1]) < LEAST_STEP) return;
  drawing.points.push(next);
  trace(drawing.brush, [last, next]);
  paint();
});

canvas.addEventListener("lostpointercapture", (event) => {
  if (event.pointerId !== drawing?.pointer) return;
  const { brush, points } = drawing;
  drawing = null;
  if (!backdrop) return;
  history.push([...history.at(-1), { brush, points: points.map((point) => carried(point, backdrop.aged, backdrop.own)) }]);
  changed();
});

facecore.pad = {
  sent: () => JSON.stringify({ face, strokes: history.at(-1) }),
  undo() {
    if (history.length > 1) history.pop();
    changed();
  },
  clear() {
    if (history.at(-1).length) history.push([]);
    changed();
  },
  showLines(shown) {
    linesShown = shown;
    paint();
  },
};

watch("value", load);
load();
