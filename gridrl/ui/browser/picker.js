// Choosing cells on a grid: by a click, a drag or the keyboard.
// It sends two opposite corners, the map that they are on, and what the brush's controls show.

export default component => mounted(component, (root, instance, listening) => {
  const box = element(root, "div", { className: "ours picker" });
  const keys = element(box, "button");
  const frame = element(box, "div", { className: "frame", hidden: true });
  let known = null, last = null, from = null, cursor = [0, 0], dragging = false;

  // The size is read from the figure, which lags behind a change of the map, and may hold several
  // copies of the map. While a chart is redrawn it has no cells, and what was last seen still holds.
  function cells() {
    const box = cellsBox(instance.data.grid);
    if (box?.width) {
      known = box;
      last = lastCell(instance.data.grid);
    }
    return known;
  }
  function shape() {
    cells();
    return last ? [last.row + 1, last.column + 1] : instance.data.shape;
  }
  const within = cell => cell.map((index, axis) => Math.max(0, Math.min(index, shape()[axis] - 1)));

  function cellAt({ clientX, clientY }) {
    const { top, left, width, height } = cells(), [rows, columns] = shape();
    return [Math.floor(((clientY - top) / height) * rows), Math.floor(((clientX - left) / width) * columns)];
  }

  function outline() {
    const { top, left, width } = cells(), size = width / shape()[1], corner = from ?? cursor;
    const [row, column] = cursor.map((index, axis) => Math.min(index, corner[axis]));
    const [rows, columns] = cursor.map((index, axis) => Math.abs(index - corner[axis]) + 1);
    frame.style.cssText = `top:${top + row * size}px;left:${left + column * size}px;height:${rows * size}px;width:${columns * size}px`;
    frame.hidden = false;
    keys.ariaDescription = `Row ${cursor[0]}, column ${cursor[1]}`;
  }

  function choose() {
    const { name, map, controls } = instance.data;
    send(name, { corners: [from ?? cursor, cursor], map, shown: shownInAll(controls) });
    from = null;
  }

  addEventListener("pointerdown", event => {
    if (event.button || !container(instance.data.grid)?.contains(event.target) || !cells()) return;
    const cell = cellAt(event);
    if (String(cell) !== String(within(cell))) return;
    [cursor, from, dragging] = [cell, instance.data.drag ? cell : null, true];
    outline();
  }, listening);
  addEventListener("pointermove", event => {
    if (dragging && from) (cursor = within(cellAt(event))), outline();
  }, listening);
  for (const type of ["pointerup", "pointercancel"]) {
    addEventListener(type, () => {
      if (dragging && type === "pointerup") choose();
      [dragging, from, frame.hidden] = [false, null, true];
    }, listening);
  }

  const STEPS = { ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowDown: [1, 0], ArrowLeft: [0, -1] };
  keys.onfocus = () => cells() && outline();
  keys.onblur = () => (frame.hidden = !dragging);
  keys.onclick = event => (event.detail ? keys.focus() : choose(), outline());
  keys.onkeydown = event => {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    from = event.shiftKey && instance.data.drag ? (from ?? cursor) : null;
    cursor = within(cursor.map((index, axis) => index + STEPS[event.key][axis]));
    outline();
  };

  return () => {
    keys.textContent = instance.data.drag ? "By keyboard: arrows move, Shift extends, Space paints" : "By keyboard: arrows move, Space chooses";
    cursor = within(cursor);
  };
});
