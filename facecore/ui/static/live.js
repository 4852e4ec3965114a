// Runs inside a gr.HTML that lies over the Age tab's result. Until the true picture for the slider's age has come, it
// shows a blend of the two nearest previews. Its value describes the true picture:
//   key      of the settings; previews for any other are dropped
//   target   its age
//   ages     at which there can be previews, and atOnce, how many to ask for at a time
const REST_MS = 200; // of a pointer on the slider, after which a drag is likely
const PATIENCE_MS = 10000; // for an answer
const SLIDER = "#age-target input[type=range]";

const canvas = element.querySelector("canvas");
let result = null;
let shownAge = null; // of the true picture, once it has loaded
let previews = new Map(); // by age
let isWanted = false;
let askedAt = -Infinity;
let rest = 0;

const sliderAge = () => Number(document.querySelector(SLIDER).value);

const ask = () => {
  if (!result || !isWanted || performance.now() - askedAt < PATIENCE_MS) return;
  const age = sliderAge();
  const missing = result.ages.filter((each) => !previews.has(each));
  if (!missing.length) return;
  missing.sort((one, other) => Math.abs(one - age) - Math.abs(other - age));
  askedAt = performance.now();
  facecore.live.asked = JSON.stringify({ ages: missing.slice(0, result.atOnce), askedAt });
  trigger("input");
};

const want = () => {
  isWanted = true;
  ask();
};

// Return the previews on either side of an age. Two that are framed differently are never mixed, so that a child's
// face does not show over an adult's body: the portrait stands for both, or else the younger.
const around = (age) => {
  const ages = [result.ages.findLast((each) => each <= age), result.ages.find((each) => each >= age)];
  const [younger, older] = ages.map((each) => previews.get(each));
  if (!younger || !older) return null;
  if (younger.framing === older.framing) return [younger, older];
  return Array(2).fill(older.isPortrait ? older : younger);
};

const paint = () => {
  const age = result && sliderAge();
  const handle = document.querySelector("#age-result [data-testid=slider]");
  const pair = result && handle && age !== shownAge && around(age);
  canvas.hidden = !pair;
  if (!pair) return;
  const [younger, older] = pair;
  const [before, after] = younger.pictures;
  const [stage, grip] = [canvas.getBoundingClientRect(), handle.getBoundingClientRect()];
  const zoom = Math.min(stage.width / after.width, stage.height / after.height);
  const divider = Math.round(after.width / 2 + (grip.left + grip.width / 2 - stage.left - stage.width / 2) / zoom);
  Object.assign(canvas, { width: after.width, height: after.height });
  const pen = canvas.getContext("2d");
  pen.drawImage(after, 0, 0);
  pen.globalAlpha = (age - younger.age) / (older.age - younger.age || Infinity);
  pen.drawImage(older.pictures[1], 0, 0);
  Object.assign(pen, { globalAlpha: 1, fillStyle: "white" });
  if (divider > 0) pen.drawImage(before, 0, 0, divider, after.height, 0, 0, divider, after.height);
  pen.fillRect(divider, 0, 1 / zoom, after.height);
};

const decoded = async (url) => createImageBitmap(await (await facecore.fetchFile(url)).blob());

facecore.live = {
  async receive(text) {
    const [answer, into] = [JSON.parse(text || "null"), previews];
    if (answer && answer.key === result?.key) {
      const load = async (preview) => into.set(preview.age, { ...preview, pictures: await Promise.all(preview.sides.map(decoded)) });
      const loads = await Promise.allSettled(answer.previews.map(load));
      if (loads.some(({ status }) => status === "rejected")) isWanted = false;
    } else isWanted = false;
    askedAt = -Infinity;
    paint();
    ask();
  },
};

watch("value", async () => {
  const next = JSON.parse(props.value || "null");
  if (next?.key !== result?.key) [previews, isWanted, askedAt] = [new Map(), false, -Infinity];
  result = next;
  if (!previews.size) paint();
  await new Promise(requestAnimationFrame);
  await Promise.allSettled([...document.querySelectorAll("#age-result img")].map((image) => image.decode()));
  if (result !== next) return;
  shownAge = next?.target;
  paint();
});

addEventListener("input", ({ target }) => target.closest("#age-target") && requestAnimationFrame(paint));
addEventListener("pointermove", ({ target, buttons }) => buttons && target.matches?.(SLIDER) && want());
addEventListener("pointerover", ({ target }) => {
  clearTimeout(rest);
  if (target.closest?.("#age-target")) rest = setTimeout(want, REST_MS);
});
