// In another site's frame, Chromium sends no cookie with a download. So the page fetches the file, and saves that.
(() => {
  facecore.download = async ({ url, orig_name }) => {
    const reply = await fetch(url).catch(() => null);
    if (!reply?.ok) return alert("That file could not be downloaded. It may have been deleted: make it again.");
    const href = URL.createObjectURL(await reply.blob());
    Object.assign(document.createElement("a"), { href, download: orig_name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  };

  addEventListener("click", (event) => {
    const link = event.target.closest("a[download][href^=http]");
    if (!link) return;
    event.preventDefault();
    facecore.download({ url: link.href, orig_name: link.download });
  }, true);
})();
