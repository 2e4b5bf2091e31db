// Streamlit's own buttons, tables and text areas, where they are too slow or too eager.

const DOUBLE_CLICK_TIME = 500;  // milliseconds
const TYPING_PAUSE = 300;  // milliseconds
const LONGEST_UNSENT = 2000;  // milliseconds, for a writer who never pauses
const DOUBLE_CLICK_DISTANCE = 5;  // pixels
const TABLE_BORDERS = 10;  // pixels
const VANISHING_BUTTONS = ["add", "use"];

// Streamlit merges quick presses of one button. These buttons' presses are queued, so each counts.
function queuePresses(instance, listening) {
  addEventListener("click", event => {
    const name = buttonName(event.target);
    if (!instance.data.names.includes(name)) return;
    event.stopPropagation();
    send("press", name);
  }, listening);
}

// Once the server has answered this, it has heard all that was typed before, and the link is new.
function announceShare(listening) {
  addEventListener("click", event => {
    if (isInside("share", event.target)) send("share");
  }, listening);
}

// A vanishing button puts new controls where it was, which a double click must not press.
function dropSecondClicks(listening) {
  let firstClick = null;

  function isSecondClick(event) {
    if (!firstClick) return false;
    const time = event.timeStamp - firstClick.timeStamp;
    const distance = Math.hypot(event.x - firstClick.x, event.y - firstClick.y);
    return time < DOUBLE_CLICK_TIME && distance < DOUBLE_CLICK_DISTANCE;
  }

  for (const type of ["pointerdown", "mousedown", "click"]) {
    addEventListener(type, event => {
      if (isSecondClick(event)) {
        event.preventDefault();
        event.stopPropagation();
      } else if (type === "click" && VANISHING_BUTTONS.includes(buttonName(event.target))) {
        firstClick = event;
      }
    }, listening);
  }
}

// After a row's last cell, Tab goes on to the next row. Streamlit would stay in the last column,
// where the next row's entries would overwrite one another.
function tabToNextRow(listening) {
  const nextTask = () => new Promise(resolve => setTimeout(resolve));

  addEventListener("keydown", async event => {
    const editor = cellEditor();
    if (event.key !== "Tab" || event.shiftKey || !editor) return;
    const edge = rightEdgeOfCell(editor);
    while (editor.isConnected) await nextTask();
    if (edge < rightEdgeOfFocusedTable() - TABLE_BORDERS) return;  // not the last column
    pressKey(document.activeElement, { key: "ArrowDown" });
    await nextTask();
    pressKey(document.activeElement, { key: "Home" });
  }, listening);
}

// A pasted map is previewed, and a sheet's answer saved, without leaving its box.
function submitAfterPause(listening) {
  let timer = null;
  let unsentSince = null;
  addEventListener("input", event => {
    const area = event.target;
    if (!isTextAreaIn("map_text-pasted", area) && !isTextAreaIn("sheet", area)) return;
    unsentSince ??= event.timeStamp;
    const isOverdue = event.timeStamp - unsentSince > LONGEST_UNSENT;
    clearTimeout(timer);
    timer = setTimeout(() => {
      unsentSince = null;
      submit(area);
    }, isOverdue ? 0 : TYPING_PAUSE);
  }, listening);
}

export default component => mounted(component, (root, instance, listening) => {
  queuePresses(instance, listening);
  announceShare(listening);
  dropSecondClicks(listening);
  tabToNextRow(listening);
  submitAfterPause(listening);
  return function refresh() {};
});
