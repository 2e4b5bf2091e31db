// Choosing cells on a grid: by a click, a drag or the keyboard. It sends two opposite corners.

const clamp = (index, count) => Math.max(0, Math.min(index, count - 1));

export default component => mounted(component, (root, instance, listening) => {
  const box = element(root, "div", { className: "ours picker" });
  const keys = element(box, "button");
  const frame = element(box, "div", { className: "frame", hidden: true });
  let cursor = { row: 0, column: 0 };
  let anchor = null;  // the corner where a rectangle began
  let isDragging = false;

  // The grid is measured on the figure, which lags behind a change of the map, and may hold several
  // copies of the map. While a chart is redrawn it has no cells, and the last measurements hold.
  let knownBounds = null;
  let lastCell = null;
  function measure() {
    const layer = cellLayer(instance.data.grid);
    const bounds = layer?.getBoundingClientRect();
    if (!bounds?.width) return;
    knownBounds = bounds;
    lastCell = datumOf(layer.lastElementChild);
  }

  // The grid's place in the window, or null if the grid has not been drawn yet.
  function gridBounds() {
    measure();
    return knownBounds;
  }

  function gridShape() {
    measure();
    if (lastCell) return { rows: lastCell.row + 1, columns: lastCell.column + 1 };
    const [rows, columns] = instance.data.shape;
    return { rows, columns };
  }

  function nearestOnGrid(cell) {
    const shape = gridShape();
    return { row: clamp(cell.row, shape.rows), column: clamp(cell.column, shape.columns) };
  }

  function isOnGrid(cell) {
    const nearest = nearestOnGrid(cell);
    return cell.row === nearest.row && cell.column === nearest.column;
  }

  function cellUnder(pointer) {
    const bounds = gridBounds();
    const shape = gridShape();
    const shareDown = (pointer.clientY - bounds.top) / bounds.height;
    const shareAcross = (pointer.clientX - bounds.left) / bounds.width;
    return {
      row: Math.floor(shareDown * shape.rows),
      column: Math.floor(shareAcross * shape.columns),
    };
  }

  function outlineSelection() {
    const bounds = gridBounds();
    const cellSize = bounds.width / gridShape().columns;
    const corner = anchor ?? cursor;
    showFrame(frame, {
      top: bounds.top + Math.min(cursor.row, corner.row) * cellSize,
      left: bounds.left + Math.min(cursor.column, corner.column) * cellSize,
      height: (Math.abs(cursor.row - corner.row) + 1) * cellSize,
      width: (Math.abs(cursor.column - corner.column) + 1) * cellSize,
    });
    keys.ariaDescription = `Row ${cursor.row}, column ${cursor.column}`;
  }

  function choose() {
    const corners = [anchor ?? cursor, cursor].map(cell => [cell.row, cell.column]);
    sendChoice(instance.data, { corners });
    anchor = null;
  }

  // The pointer

  function endDrag() {
    isDragging = false;
    anchor = null;
    frame.hidden = true;
  }

  addEventListener("pointerdown", event => {
    if (!isMainButton(event) || !isInside(instance.data.grid, event.target)) return;
    if (!gridBounds()) return;
    const cell = cellUnder(event);
    if (!isOnGrid(cell)) return;
    cursor = cell;
    anchor = instance.data.drag ? cell : null;
    isDragging = true;
    outlineSelection();
  }, listening);

  addEventListener("pointermove", event => {
    if (!isDragging || !anchor) return;
    cursor = nearestOnGrid(cellUnder(event));
    outlineSelection();
  }, listening);

  addEventListener("pointerup", () => {
    if (isDragging) choose();
    endDrag();
  }, listening);

  addEventListener("pointercancel", endDrag, listening);

  // The keyboard

  keys.onfocus = () => {
    if (gridBounds()) outlineSelection();
  };

  keys.onblur = () => {
    frame.hidden = !isDragging;
  };

  keys.onclick = event => {
    if (isByMouse(event)) keys.focus();
    else choose();
    outlineSelection();
  };

  keys.onkeydown = event => {
    const step = ARROW_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    if (event.shiftKey && instance.data.drag) anchor ??= cursor;
    else anchor = null;
    cursor = nearestOnGrid({ row: cursor.row + step.down, column: cursor.column + step.right });
    outlineSelection();
  };

  return function refresh() {
    keys.textContent = instance.data.drag
      ? "By keyboard: arrows move, Shift extends, Space paints"
      : "By keyboard: arrows move, Space chooses";
    cursor = nearestOnGrid(cursor);
  };
});
