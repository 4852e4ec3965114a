// Notes, on the page's own clock, when the visitor last acted and when each result was last drawn.
window.bench = { acted: 0, drawn: {} };
addEventListener("pointerup", (event) => (bench.acted = event.timeStamp), true);
addEventListener("change", (event) => event.target.type === "file" && (bench.acted = event.timeStamp), true);
document.addEventListener(
  "load",
  async ({ target }) => {
    const result = target.closest?.("#age-result, #pose-result, #gallery-result");
    if (!result || !target.decode) return;
    await target.decode().catch(() => {}); // a newer picture has taken its place
    requestAnimationFrame(() => (bench.drawn[result.id] = performance.now()));
  },
  true,
);

// Returns what tells the picture on a tab's stage from any other: a row of the blend's pixels, or the loaded files.
bench.onStage = (tab) => {
  const canvas = document.querySelector(`#${tab}-live canvas:not([hidden])`);
  if (canvas) return canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1).data.join();
  const images = [...document.querySelectorAll(`#${tab}-result img`)];
  return images.every((image) => image.complete) && images.map((image) => image.currentSrc).join();
};

// Looks at the stage once a frame until the mouse is released. The rate is that of pictures not seen before.
bench.count = (tab) => {
  const [seen, start] = [new Set([bench.onStage(tab)]), performance.now()];
  const look = (resolve) => {
    if (bench.acted > start) return resolve((1000 * (seen.size - 1)) / (bench.acted - start));
    const picture = bench.onStage(tab);
    if (picture) seen.add(picture);
    requestAnimationFrame(() => look(resolve));
  };
  bench.rate = new Promise(look);
};
