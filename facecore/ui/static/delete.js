// After "Delete my photos": reload each window of the app in this browser, and say what was done.
(() => {
  const windows = new BroadcastChannel("facecore-deleted");
  const reload = () => {
    document.querySelectorAll("[data-unsaved]").forEach((gallery) => gallery.removeAttribute("data-unsaved"));
    history.replaceState("deleted", "");
    location.reload();
  };
  windows.onmessage = reload;
  facecore.startAfresh = () => (windows.postMessage(""), reload());

  if (history.state === "deleted") {
    history.replaceState(null, "");
    const textContent = "Your photos, results and gallery have been deleted from the server.";
    const notice = Object.assign(document.createElement("p"), { id: "deleted-notice", role: "status", textContent });
    const show = () => document.body.append(notice);
    document.body ? show() : addEventListener("DOMContentLoaded", show);
    setTimeout(() => notice.remove(), 15000);
  }
})();
