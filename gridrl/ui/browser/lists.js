// A list draws only the rows in view, and stays in place while its box scrolls. This tells each
// list how far that is, and scrolls to the state that the list marks.

const inputIn = (box, name) => box.querySelector(`input[name=${name}]`);

function setInput(input, value) {
  if (Number(input.value) === value) return;
  input.value = value;
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function tellList(box) {
  setInput(inputIn(box, "scrolled_down"), Math.round(box.scrollTop));
  setInput(inputIn(box, "scrolled_across"), Math.round(box.scrollLeft));
}

// A frame's marked rows, the most important first. If they do not fit together, only that one.
function rowsToShow(box, rowsInView) {
  const frame = Number(inputIn(box, "frame")?.value ?? 0);
  const rows = JSON.parse(inputIn(box, "scrolled_down").dataset.markedRows)[frame];
  const fitTogether = Math.max(...rows) - Math.min(...rows) < rowsInView;
  return fitTogether ? rows : rows.slice(0, 1);
}

function showMarkedRows(box) {
  const list = inputIn(box, "scrolled_down").dataset;
  const rowHeight = Number(list.rowHeight);
  const rowsInView = Math.round((drawingOf(box).clientHeight - list.aroundRows) / rowHeight);
  const firstRow = Math.round(box.scrollTop / rowHeight);
  const isInView = row => firstRow <= row && row < firstRow + rowsInView;
  const rows = rowsToShow(box, rowsInView);
  if (rows.every(isInView)) return;
  if (box.matches(":hover") && isInView(rows[0])) return;  // a clicked row stays under the pointer
  const middle = (Math.min(...rows) + Math.max(...rows) + 1) / 2;
  box.scrollTop = Math.round(middle - rowsInView / 2) * rowHeight;
}

export default component => mounted(component, (root, instance, listening) => {
  const inputs = document.getElementsByName("scrolled_down");  // the browser keeps this up to date
  const known = new WeakSet();  // of inputs. A list that is drawn anew has a new one.
  const positions = new WeakMap();  // by box
  const isKnownList = box => box && known.has(inputIn(box, "scrolled_down"));

  function follow(box) {
    positions.set(box, { top: box.scrollTop, left: box.scrollLeft });
    tellList(box);
  }

  // A click draws the list anew, which must not send it back to its top.
  function takeUpNewLists() {
    for (const input of inputs) {
      const box = chartAround(input);
      if (known.has(input) || !box.querySelector("[aria-roledescription=choice]")) continue;
      known.add(input);
      if (positions.has(box)) box.scrollTo(positions.get(box));
      showMarkedRows(box);
      follow(box);
    }
  }
  observe(document.body, { childList: true, subtree: true }, takeUpNewLists, listening.signal);

  addEventListener("scroll", event => {
    const box = chartAround(event.target);
    if (!isKnownList(box)) return;
    follow(box);
    hideTooltip();  // another row is under the pointer now
    // Lists that stand side by side show the same states.
    for (const other of chartsBeside(box).filter(isKnownList)) other.scrollTop = box.scrollTop;
  }, listening);

  addEventListener("input", event => {
    const box = chartAround(event.target);
    if (event.target.name === "frame" && isKnownList(box)) showMarkedRows(box);
  }, listening);

  return takeUpNewLists;
});
