// What Gradio's components lack: pasting with the keyboard, files of any name, and scrolling past the result.
(() => {
  const visibleSlot = (near) =>
    near?.closest?.(".photo-slot") ?? [...document.querySelectorAll(".photo-slot")].find((slot) => slot.offsetParent);

  // Gradio refuses a file unless the browser calls it an image, which Windows does not do for HEIC.
  // The server reads the format from the content, so every file is sent as one.
  const offer = (event, file) => {
    const slot = visibleSlot(event.target);
    if (!file || !slot) return;
    event.preventDefault();
    event.stopPropagation();
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([file], file.name, { type: "image/unknown" }));
    slot.querySelector(".upload-container").dispatchEvent(new DragEvent("drop", { dataTransfer }));
  };

  const isForASlot = (drop) => drop.isTrusted && !drop.target.closest?.(".takes-drops");

  addEventListener("paste", (event) => offer(event, event.clipboardData.files[0]), true);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => isForASlot(event) && offer(event, event.dataTransfer.files[0]), true);
  addEventListener("change", (event) => event.target.closest(".photo-slot") && offer(event, event.target.files?.[0]), true);

  // Gradio's file chooser offers pictures only.
  addEventListener("click", ({ target }) => {
    if (target.matches(".takes-video input[type=file]")) target.accept = "image/*,video/*";
  }, true);

  // The before/after view takes every wheel turn and touch for zooming. Leave it pinches and Ctrl + wheel.
  const letScroll = (event) => {
    const zooming = event.ctrlKey || event.touches?.length > 1;
    if (event.target.closest(".stage") && !event.target.closest("[data-testid=slider]") && !zooming) {
      event.stopPropagation();
    }
  };
  addEventListener("wheel", letScroll, true);
  addEventListener("touchstart", letScroll, true);

  window.facecore = {}; // the other scripts add what the page's events call
})();
