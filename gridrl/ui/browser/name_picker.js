// Choosing a state or an action on a graph, a plot or a list: by a click or the keyboard.
// It sends their names.

const SIDEWAYS_COST = 9;  // a pixel to the side counts as this many pixels ahead
const ROW_GAP = 2;  // pixels between the rows of a list
const REDRAW_TIME = 100;  // milliseconds

function namesOf(mark) {
  const datum = datumOf(mark);
  return { state: datum.state, action: datum.action };
}

const isOnPlot = mark => "panel" in datumOf(mark);

// The nearest mark in the direction of the step, or else the mark that the step starts from.
function nearestAhead(start, marks, step) {
  const origin = start.getBoundingClientRect();
  let nearest = start;
  let leastDistance = Infinity;
  for (const mark of marks) {
    const bounds = mark.getBoundingClientRect();
    const x = bounds.x - origin.x;
    const y = bounds.y - origin.y;
    const ahead = x * step.right + y * step.down;
    const sideways = Math.abs(x * step.down + y * step.right);
    const distance = ahead + SIDEWAYS_COST * sideways;
    if (ahead > 0.5 && distance < leastDistance) {
      nearest = mark;
      leastDistance = distance;
    }
  }
  return nearest;
}

export default component => mounted(component, (root, instance, listening) => {
  const box = element(root, "div", { className: "ours picker" });
  const keys = element(box, "button", { textContent: "By keyboard: arrows move, Space chooses" });
  const frame = element(box, "div", { className: "frame", hidden: true });
  let cursor = {};  // names and not a mark, as the marks are redrawn

  // Each state is followed by its actions.
  function marksInOrder() {
    const byState = Map.groupBy(choices(instance.data.grid), mark => namesOf(mark).state);
    return [...byState.values()].flat();
  }

  function isAtCursor(mark) {
    const names = namesOf(mark);
    return names.state === cursor.state && names.action === cursor.action;
  }

  function moveCursor(step) {
    const marks = marksInOrder();
    if (marks.length === 0) return;
    const current = marks.find(isAtCursor) ?? marks[0];
    let next;
    if (isOnPlot(marks[0])) {
      next = nearestAhead(current, marks, step);
    } else {
      const index = marks.indexOf(current) + step.down + step.right;
      next = marks.at(index % marks.length);  // round from the last to the first, and back
    }
    cursor = namesOf(next);
    showFrame(frame, next.getBoundingClientRect());
    keys.ariaDescription = next.ariaLabel;
    scrollAhead(next, marks, step.down + step.right);
  }

  // A list draws only the rows in view, so it scrolls when the cursor reaches the last of them.
  function scrollAhead(mark, marks, direction) {
    const last = direction > 0 ? marks.at(-1) : marks[0];
    if (namesOf(last).state !== cursor.state) return;
    chartAround(mark).scrollTop += direction * (mark.getBoundingClientRect().height + ROW_GAP);
    setTimeout(frameCursor, REDRAW_TIME);
  }

  function frameCursor() {
    const mark = marksInOrder().find(isAtCursor);
    if (mark && !frame.hidden) showFrame(frame, mark.getBoundingClientRect());
  }

  // The pointer. A "click" would be lost if the chart were redrawn while the button is down.

  function markUnder(pointer) {
    const marks = choices(instance.data.grid);
    const under = document.elementsFromPoint(pointer.clientX, pointer.clientY);
    return under.find(each => marks.includes(each));
  }

  let pressed = null;  // the names of the mark
  addEventListener("pointerdown", event => {
    pressed = null;
    if (!isMainButton(event) || !isInside(instance.data.grid, event.target)) return;
    const mark = markUnder(event);
    if (mark) pressed = namesOf(mark);
  }, listening);

  addEventListener("pointerup", () => {
    if (!pressed) return;
    cursor = pressed;
    pressed = null;
    sendChoice(instance.data, cursor);
  }, listening);

  // The keyboard

  keys.onfocus = () => moveCursor({ down: 0, right: 0 });

  keys.onblur = () => {
    frame.hidden = true;
  };

  keys.onclick = event => {
    if (isByMouse(event)) {
      keys.focus();
      return;
    }
    sendChoice(instance.data, cursor);
    frame.hidden = true;  // the figure is about to be drawn anew
  };

  keys.onkeydown = event => {
    const step = ARROW_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    moveCursor(step);
  };

  return function refresh() {};
});
