// Streamlit's own buttons, tables and text areas, where they are too slow or too eager.

const DOUBLE_CLICK = 500, TYPING_PAUSE = 300;  // milliseconds
const BORDERS = 10;  // pixels
const nextTask = () => new Promise(resolve => setTimeout(resolve));

export default component => mounted(component, (root, instance, listening) => {
  // Streamlit merges quick presses of one button. These buttons' presses are queued, so each counts.
  addEventListener("click", event => {
    const name = instance.data.names.find(name => isButtonNamed(event.target, name));
    if (!name) return;
    event.stopPropagation();
    send("press", name);
  }, listening);

  // Once the server has answered this, it has heard all that was typed before, and the link is new.
  addEventListener("click", ({ target }) => container("share")?.contains(target) && send("share"), listening);

  // These buttons put new controls where they were, so the second half of a double click goes nowhere.
  const vanishes = target => ["add", "use"].some(name => isButtonNamed(target, name));
  let first = null;
  for (const type of ["pointerdown", "mousedown", "click"]) {
    addEventListener(type, event => {
      const soon = first && event.timeStamp - first.timeStamp < DOUBLE_CLICK;
      if (soon && Math.hypot(event.x - first.x, event.y - first.y) < 5) {
        event.preventDefault();
        event.stopPropagation();
      } else if (type === "click" && vanishes(event.target)) {
        first = event;
      }
    }, listening);
  }

  // After a row's last cell, Tab goes on to the next row. Streamlit would stay in the last column,
  // where the next row's entries would overwrite one another.
  addEventListener("keydown", async event => {
    const editor = cellEditor();
    if (event.key !== "Tab" || event.shiftKey || !editor) return;
    const edge = rightEdgeOfCell(editor);
    while (editor.isConnected) await nextTask();
    if (edge < rightEdgeOfFocusedTable() - BORDERS) return;
    pressKey("ArrowDown");
    await nextTask();
    pressKey("Home");
  }, listening);

  // A pasted map is previewed, and a sheet's table saved, without leaving its box.
  let pause = null;
  addEventListener("input", ({ target }) => {
    if (!target.matches?.(".st-key-map_text-pasted textarea, .st-key-sheet textarea")) return;
    clearTimeout(pause);
    pause = setTimeout(() => submit(target), TYPING_PAUSE);
  }, listening);
  return () => {};
});
