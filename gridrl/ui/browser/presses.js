// Streamlit's own buttons and text areas, where they are too slow or too eager.

const DOUBLE_CLICK = 500, TYPING_PAUSE = 300;  // milliseconds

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

  // Add puts new controls where it was, so the second half of a double click goes nowhere.
  let added = null;
  for (const type of ["pointerdown", "mousedown", "click"]) {
    addEventListener(type, event => {
      const soon = added && event.timeStamp - added.timeStamp < DOUBLE_CLICK;
      if (soon && Math.hypot(event.x - added.x, event.y - added.y) < 5) {
        event.preventDefault();
        event.stopPropagation();
      } else if (type === "click" && isButtonNamed(event.target, "add")) added = event;
    }, listening);
  }

  // A pasted map is previewed, and a sheet's table saved, without leaving its box.
  let pause = null;
  addEventListener("input", ({ target }) => {
    if (!target.matches?.(".st-key-map_text-pasted textarea, .st-key-sheet textarea")) return;
    clearTimeout(pause);
    pause = setTimeout(() => submit(target), TYPING_PAUSE);
  }, listening);
  return () => {};
});
