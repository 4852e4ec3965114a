// Dragging the turned head moves the two sliders. A finger turns it sideways only, and still scrolls the page.
(() => {
  const DEGREES_ACROSS = 120; // for a drag as long as the stage is high
  const sliders = () => ["yaw", "pitch"].map((name) => document.querySelector(`#pose-${name} input[type=range]`));
  let start = null;

  addEventListener("pointerdown", (event) => {
    if (event.button || !event.target.matches("#pose-result img")) return;
    event.preventDefault();
    const stage = event.target.closest("#pose-result");
    const angles = sliders().map((slider) => slider.valueAsNumber);
    start = { x: event.clientX, y: event.clientY, angles, perPixel: DEGREES_ACROSS / stage.clientHeight };
    stage.setPointerCapture(event.pointerId);
  });

  addEventListener("pointermove", (event) => {
    if (!start) return;
    const moved = [event.clientX - start.x, event.pointerType === "touch" ? 0 : start.y - event.clientY];
    sliders().forEach((slider, axis) => {
      if (slider.disabled) return;
      const before = slider.value;
      slider.value = start.angles[axis] + Math.round(moved[axis] * start.perPixel);
      if (slider.value !== before) slider.dispatchEvent(new Event("input", { bubbles: true }));
    });
  });

  for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => (start = null));
})();
