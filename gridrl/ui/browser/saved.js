// Hides "Saved." while the box holds anything other than the answer that the server has.

// In the form that screen_inputs.py lists: places of ticks, names of choices, or each box's text.
function entriesIn(box) {
  const ticks = [...box.querySelectorAll("input[type=radio], input[type=checkbox]")];
  if (ticks.length > 0) {
    const ticked = ticks.filter(tick => tick.checked);
    return ticked.map(tick => String(ticks.indexOf(tick)));
  }
  return tagsIn(box) ?? [...box.querySelectorAll("textarea, input")].map(input => input.value);
}

export default component => mounted(component, (root, instance, listening) => {
  function refresh() {
    const box = container("given");
    const note = container("saved")?.querySelector("p");
    if (!box || !note) return;
    const isSaved = JSON.stringify(entriesIn(box)) === JSON.stringify(instance.data.entries);
    note.style.visibility = isSaved ? "" : "hidden";
  }

  const anyChange = { subtree: true, childList: true, characterData: true, attributes: true };
  observe(container("sheet"), anyChange, refresh, listening.signal);
  addEventListener("input", refresh, { signal: listening.signal });
  return refresh;
});
