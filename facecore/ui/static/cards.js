// Runs inside a gr.HTML whose value is a form of cards. Gradio patches markup by position, which would leave an edit
// with whichever card comes to stand there. So edits are kept by card, and put back after each change.
const editsName = `${element.closest(".block").id}-edits`;
const edits = () => JSON.parse(facecore.kept[editsName] || "{}");
const cards = () => [...element.querySelectorAll("[data-card]")];
const held = (field) => ({ checkbox: field.checked, number: field.valueAsNumber })[field.type] ?? field.value;

element.addEventListener("submit", (event) => event.preventDefault());

element.addEventListener("input", ({ target }) => {
  const last = edits();
  const next = Object.fromEntries(cards().map(({ dataset }) => [dataset.card, last[dataset.card] ?? {}]));
  next[target.closest("[data-card]").dataset.card][target.name] = held(target);
  facecore.keep(editsName, JSON.stringify(next));
  trigger("input");
});

const putBack = () => {
  const kept = edits();
  element.querySelector("form")?.reset();
  for (const { dataset, elements } of cards()) {
    for (const [name, value] of Object.entries(kept[dataset.card] ?? {})) {
      const field = elements[name];
      field[field.type === "checkbox" ? "checked" : "value"] = value ?? "";
      if (field.selectedIndex < 0) field.selectedIndex = 0; // the choice has been removed
    }
  }
};
watch("value", putBack);
putBack();
