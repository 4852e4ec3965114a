// Runs inside a gr.HTML that lies over the result of the tab TAB. Until the true picture for the value of the slider
// SLIDER_ID has come, it shows a blend of the two nearest previews. Its value describes the true picture:
//   key      of the settings; previews for any other are dropped
//   target   the slider's value
//   stops    the values at which there can be previews, and atOnce, how many to ask for at a time
//   pitch    of a turned head
const REST_MS = 200; // of a pointer on the slider, after which a drag is likely
const PATIENCE_MS = 10000; // for an answer
const WOBBLE = 4; // degrees of pitch, by which a hand strays as it drags a head sideways
const PAUSE_MS = 150; // in a drag, after which the true picture is asked for
const SLIDERS = `#${SLIDER_ID}` + (TAB === "pose" ? ", #pose-pitch" : "");
const HANDLES = `#${SLIDER_ID}` + (TAB === "pose" ? ", #pose-result" : "");

const canvas = element.querySelector("canvas");
let result = null;
let shownTarget = null; // of the true picture, once it has loaded
let previews = new Map(); // by stop
let pitch = 0; // of the previews
let [isWanted, isHeld] = [false, false];
let askedAt = -Infinity;
let [rest, telling] = [0, 0];
const untold = new Map(); // values by slider

const slider = (id = SLIDER_ID) => document.querySelector(`#${id} input[type=range]`);

const ask = () => {
  if (!result || !isWanted || hasNodded() || performance.now() - askedAt < PATIENCE_MS) return;
  const value = slider().valueAsNumber;
  const missing = result.stops.filter((each) => !previews.has(each));
  if (!missing.length) return;
  missing.sort((one, other) => Math.abs(one - value) - Math.abs(other - value));
  askedAt = performance.now();
  facecore.live[TAB].asked = JSON.stringify({ stops: missing.slice(0, result.atOnce), pitch, askedAt });
  trigger("input");
};

const want = () => {
  isWanted = true;
  ask();
};

const forget = () => ([previews, pitch, isWanted, askedAt] = [new Map(), result?.pitch, false, -Infinity]);

// Return the previews on either side of a value. Two that are framed differently are never mixed, so that a child's
// face does not show over an adult's body: the portrait stands for both, or else the younger.
const around = (value) => {
  const stops = [result.stops.findLast((each) => each <= value), result.stops.find((each) => each >= value)];
  const [lower, upper] = stops.map((each) => previews.get(each));
  if (!lower || !upper) return null;
  if (lower.framing === upper.framing) return [lower, upper];
  return Array(2).fill(upper.isPortrait ? upper : lower);
};

const hasNodded = () => {
  const nod = TAB === "pose" && slider("pose-pitch");
  return nod && !nod.disabled && Math.abs(nod.valueAsNumber - pitch) > WOBBLE;
};

const drawBefore = (pen, before, handle) => {
  const { width, height } = canvas;
  const [stage, grip] = [canvas.getBoundingClientRect(), handle.getBoundingClientRect()];
  const zoom = Math.min(stage.width / width, stage.height / height);
  const divider = Math.round(width / 2 + (grip.left + grip.width / 2 - stage.left - stage.width / 2) / zoom);
  Object.assign(pen, { globalAlpha: 1, fillStyle: "white" });
  if (divider > 0) pen.drawImage(before, 0, 0, divider, height, 0, 0, divider, height);
  pen.fillRect(divider, 0, 1 / zoom, height);
};

const paint = () => {
  const { valueAsNumber: value, step } = slider() ?? {};
  const isShown = Math.abs(value - shownTarget) <= step / 2; // a typed value may lie between two steps
  const pair = result && !isShown && !hasNodded() && around(value);
  canvas.hidden = !pair;
  if (!pair) return;
  const [lower, upper] = pair;
  const after = lower.pictures.at(-1);
  Object.assign(canvas, { width: after.width, height: after.height });
  const pen = canvas.getContext("2d");
  pen.drawImage(after, 0, 0);
  pen.globalAlpha = (value - lower.stop) / (upper.stop - lower.stop || Infinity);
  pen.drawImage(upper.pictures.at(-1), 0, 0);
  const handle = document.querySelector(`#${TAB}-result [data-testid=slider]`);
  if (handle) drawBefore(pen, lower.pictures[0], handle);
};

const decoded = async (url) => createImageBitmap(await (await facecore.fetchFile(url)).blob());

(facecore.live ??= {})[TAB] = {
  async receive(text) {
    const [answer, into] = [JSON.parse(text || "null"), previews];
    if (answer && answer.key === result?.key && answer.pitch === pitch) {
      const load = async (preview) => into.set(preview.stop, { ...preview, pictures: await Promise.all(preview.sides.map(decoded)) });
      const loads = await Promise.allSettled(answer.previews.map(load));
      if (loads.some(({ status }) => status === "rejected")) isWanted = false;
    } else isWanted = false;
    askedAt = -Infinity;
    paint();
    ask();
  },
};

watch("value", async () => {
  const [last, next] = [result, JSON.parse(props.value || "null")];
  result = next;
  if (next?.key !== last?.key || Math.abs(next?.pitch - pitch) > WOBBLE) forget();
  if (!previews.size) paint();
  await new Promise(requestAnimationFrame);
  await Promise.allSettled([...document.querySelectorAll(`#${TAB}-result img`)].map((image) => image.decode()));
  if (result !== next) return;
  shownTarget = next?.target;
  paint();
});

// Gradio's work on each input would leave no time to paint. So while previews follow the pointer, it is told of
// the sliders only at a pause or the release.
const tell = () => {
  for (const [input, value] of untold) {
    input.value = value;
    input.dispatchEvent(new CustomEvent("input", { bubbles: true, detail: "told" }));
  }
  untold.clear();
};

addEventListener("input", (event) => {
  const { target, detail } = event;
  if (!target.closest(SLIDERS) || detail === "told") return;
  requestAnimationFrame(paint);
  if (!isHeld || canvas.hidden) return void untold.delete(target);
  event.stopPropagation();
  untold.set(target, target.value);
  target.closest(SLIDERS).querySelector("input[type=number]").value = target.value;
  target.style.setProperty("--range_progress", `${(100 * (target.value - target.min)) / (target.max - target.min)}%`);
  clearTimeout(telling);
  telling = setTimeout(tell, PAUSE_MS);
}, true);
addEventListener("pointerdown", () => (isHeld = true), true);
for (const end of ["pointerup", "pointercancel"]) {
  addEventListener(end, () => {
    isHeld = false;
    tell();
  }, true);
}
addEventListener("pointermove", ({ target, buttons }) => buttons && target.closest?.(HANDLES) && want());
addEventListener("pointerover", ({ target }) => {
  clearTimeout(rest);
  if (target.closest?.(HANDLES)) rest = setTimeout(want, REST_MS);
});
