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
