// Runs inside the studies' gr.HTML. An answer names its trial, so that a late one cannot count for the next.
const answer = (button) => button && trigger("click", { step: Number(button.dataset.step), value: button.dataset.value });

// The second half of a double click, or a held key, would judge a picture that was never looked at.
element.addEventListener("click", ({ target, detail }) => detail < 2 && answer(target.closest("[data-step]")));
addEventListener("keydown", ({ key, repeat, ctrlKey, metaKey, altKey, target }) => {
  const elsewhere = !element.offsetParent || target.matches("select, input:not([type=radio], [type=checkbox])");
  if (/^[1-9]$/.test(key) && !(repeat || ctrlKey || metaKey || altKey || elsewhere)) {
    answer(element.querySelector(`[data-value="${key}"]`));
  }
});

watch("value", () => {
  // Left on a button, the focus would let Space or Enter start again, or repeat the last grade.
  element.querySelector(".trial")?.focus({ preventScroll: true });
  // A study starts below the controls, which on a small screen is out of sight.
  if (element.querySelector("[data-step='0']")) element.scrollIntoView({ block: "nearest" });
});
