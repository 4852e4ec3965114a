// In another site's frame, a browser may send no cookie with a download or a picture. So the page fetches them itself.
(() => {
  const BLOB_MS = 60000;

  const fetched = async (url) => {
    const reply = await facecore.fetchFile(url);
    if (!reply.ok) throw new Error(url);
    const href = URL.createObjectURL(await reply.blob());
    setTimeout(() => URL.revokeObjectURL(href), BLOB_MS);
    return href;
  };

  // Return whether the whole file arrived.
  facecore.download = async ({ url, orig_name }) => {
    const href = await fetched(url).catch(() => null);
    if (href) Object.assign(document.createElement("a"), { href, download: orig_name }).click();
    else facecore.say("That file could not be downloaded. Check your connection, and try again.", "alert");
    return Boolean(href);
  };

  addEventListener("click", (event) => {
    const link = event.target.closest("a[download][href^=http]");
    if (!link) return;
    event.preventDefault();
    facecore.download({ url: link.href, orig_name: link.download });
  }, true);

  const mend = async (image) => {
    const { src } = image;
    if (image instanceof HTMLImageElement && /\.(mp4|m4v|mov|webm|mkv)$/i.test(src)) return; // an upload, until its frame comes
    const href = src?.includes("/gradio_api/file=") && (await fetched(src).catch(() => null));
    if (href && image.src === src) image.src = href;
  };
  document.addEventListener("error", ({ target }) => mend(target), true);
  addEventListener("online", () => [...document.images].filter((image) => image.complete && !image.naturalWidth).forEach(mend));
})();
