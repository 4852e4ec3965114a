// Runs inside a gr.HTML. Gradio's own upload drops the folder that names a person, and one bad file fails them all.
const status = (words) => (element.querySelector("[role=status]").textContent = words);
const hidden = (name) => name.split("/").some((part) => part.startsWith("."));
const named = ({ file, path }) => path.split("/").slice(1).join("/") || file.name;

element.addEventListener("click", ({ target }) => {
  if (target.dataset.choose) element.querySelector(`input[name=${target.dataset.choose}]`).click();
});

// Each of `offered` is a file, and its path from the folder that was given, if one was.
const send = async (offered, isGallery) => {
  const chosen = offered.filter((one) => !hidden(named(one)));
  const files = [];
  element.inert = true;
  for (const { file, path } of chosen) {
    status(`Uploading ${files.length + 1} of ${chosen.length}…`);
    // The server's disk never sees the name, and no two uploads share a path.
    const alias = props.prefix + crypto.getRandomValues(new Uint32Array(4)).join("");
    const fits = file.size <= props.most_bytes && files.length < props.most_files;
    const sent = fits ? await upload(new File([file], alias)).catch(() => null) : null;
    files.push({ name: named({ file, path }), folder: path.split("/")[0], size: file.size, upload: sent?.path ?? "" });
  }
  element.inert = false;
  status("");
  if (files.length) trigger("upload", { is_gallery: isGallery, files });
};

const filesIn = async (entry) => {
  if (entry.isFile) return [{ file: await new Promise((done) => entry.file(done)), path: entry.fullPath.slice(1) }];
  const [reader, files] = [entry.createReader(), []];
  for (let some; (some = await new Promise((done) => reader.readEntries(done))).length; ) {
    for (const inner of some) files.push(...(await filesIn(inner)));
  }
  return files;
};

element.addEventListener("change", async ({ target }) => {
  await send([...target.files].map((file) => ({ file, path: file.webkitRelativePath })), target.name === "gallery");
  target.value = "";
});

element.closest(".takes-drops")?.addEventListener("drop", async (event) => {
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  if (items.length) event.preventDefault();
  const dropped = items.map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const lists = dropped.map(([entry, file]) => (entry?.isDirectory ? filesIn(entry) : [{ file, path: "" }]));
  const offered = (await Promise.all(lists)).flat();
  const galleries = offered.filter(({ file, path }) => !path && file.name.endsWith(".gallery"));
  for (const gallery of galleries) await send([gallery], true);
  await send(offered.filter((one) => !galleries.includes(one)), false);
});
