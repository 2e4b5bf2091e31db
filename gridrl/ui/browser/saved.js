// Hides "Saved." while the box holds anything other than the answer that the server has.

// In the form that answer_input.py returns: places of ticks, names of choices, or the text.
function entriesIn(box) {
  const ticks = [...box.querySelectorAll("input[type=radio], input[type=checkbox]")];
  if (ticks.length) return ticks.flatMap((tick, place) => (tick.checked ? [String(place)] : []));
  if (box.querySelector("[data-testid=stMultiSelect]")) {
    return [...box.querySelectorAll("[data-tag]")].map(tag => tag.textContent);
  }
  return [box.querySelector("textarea, input")?.value];
}

export default component => mounted(component, (root, instance, { signal }) => {
  function check() {
    const box = container("given");
    const note = container("saved")?.querySelector("p");
    if (!box || !note) return;
    const isSaved = JSON.stringify(entriesIn(box)) === JSON.stringify(instance.data.entries);
    note.style.visibility = isSaved ? "" : "hidden";
  }
  const observer = new MutationObserver(check);
  observer.observe(container("sheet"), { subtree: true, childList: true, characterData: true, attributes: true });
  signal.addEventListener("abort", () => observer.disconnect());
  addEventListener("input", check, { signal });
  return check;
});
