// Runs inside a gr.HTML. Gradio's own upload drops the folder that names a person, and one bad file fails them all.
const status = (words) => (element.querySelector("[role=status]").textContent = words);
const hidden = (name) => name.split("/").some((part) => part.startsWith("."));
const named = (file) => file.webkitRelativePath.split("/").slice(1).join("/") || file.name;

element.addEventListener("click", ({ target }) => {
  if (target.dataset.choose) element.querySelector(`input[name=${target.dataset.choose}]`).click();
});

element.addEventListener("change", async ({ target }) => {
  const chosen = [...target.files].filter((file) => !hidden(named(file)));
  const files = [];
  element.inert = true;
  for (const file of chosen) {
    status(`Uploading ${files.length + 1} of ${chosen.length}…`);
    // The server's disk never sees the name, and no two uploads share a path.
    const alias = props.prefix + crypto.getRandomValues(new Uint32Array(4)).join("");
    const fits = file.size <= props.most_bytes && files.length < props.most_files;
    const sent = fits ? await upload(new File([file], alias)).catch(() => null) : null;
    const folder = file.webkitRelativePath.split("/")[0];
    files.push({ name: named(file), folder, size: file.size, upload: sent?.path ?? "" });
  }
  element.inert = false;
  status("");
  target.value = "";
  if (files.length) trigger("upload", { is_gallery: target.name === "gallery", files });
});
