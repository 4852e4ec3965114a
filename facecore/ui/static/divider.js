// Makes the before/after view's divider a slider for the keyboard and for screen readers.
(() => {
  const HANDLE = "#age-result [data-testid=slider]";
  const STEPS = { ArrowLeft: -5, ArrowDown: -5, ArrowRight: 5, ArrowUp: 5, Home: -100, End: 100 }; // in percent
  const SIDES = ["The photo as it is", "The photo at the target age"];

  // The picture is centred in its frame. Return its width and the handle's place, in pixels and in percent.
  const measure = (handle) => {
    const image = handle.closest(".stage").querySelector("img");
    const [frame, grip] = [image.getBoundingClientRect(), handle.getBoundingClientRect()];
    const width = Math.min(frame.width, (frame.height * image.naturalWidth) / image.naturalHeight);
    const x = grip.left + grip.width / 2;
    return { width, x, percent: Math.round(50 + (100 * (x - frame.left - frame.width / 2)) / width) };
  };

  const describe = () =>
    requestAnimationFrame(() => {
      const handle = document.querySelector(HANDLE);
      if (!handle) return;
      const ariaValueNow = measure(handle).percent;
      Object.assign(handle, { role: "slider", tabIndex: 0, ariaLabel: "Divider between before and after", ariaValueNow });
      document.querySelectorAll("#age-result img").forEach((image, side) => (image.alt = SIDES[side]));
    });

  const move = (step) => {
    const handle = document.querySelector(HANDLE);
    if (!handle) return;
    const { width, x, percent: now } = measure(handle);
    const to = x + ((Math.min(Math.max(now + step, 0), 100) - now) * width) / 100;
    for (const [type, clientX] of [["mousedown", x], ["mousemove", to], ["mouseup", to]]) {
      handle.dispatchEvent(new MouseEvent(type, { bubbles: true, view: window, clientX }));
    }
    describe();
  };

  document.addEventListener("load", ({ target }) => target.closest("#age-result") && describe(), true);
  addEventListener("focusin", ({ target }) => target.matches(HANDLE) && describe());
  addEventListener("keydown", (event) => {
    if (!event.target.matches(HANDLE) || !(event.key in STEPS)) return;
    event.preventDefault();
    move(STEPS[event.key]);
  });
  // Wherever the visitor has left the divider, what they draw must not lie under "before".
  addEventListener("pointerup", ({ target }) => target.matches("#sketch-pad canvas") && move(STEPS.Home));
})();
