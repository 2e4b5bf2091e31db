// Choosing a state or an action on a graph, a plot or a list: by a click or the keyboard.
// It sends their names, the world that they are in, and what the brush's controls show.

export default component => mounted(component, (root, instance, listening) => {
  const box = element(root, "div", { className: "ours picker" });
  const keys = element(box, "button", { textContent: "By keyboard: arrows move, Space chooses" });
  const frame = element(box, "div", { className: "frame", hidden: true });
  let cursor = {};

  // Each state is followed by its actions. The cursor holds names, as the marks are redrawn.
  function inOrder() {
    const marks = choices(instance.data.grid);
    const ofState = Map.groupBy(marks, mark => namesOf(mark).state);
    return [...ofState.values()].flat();
  }
  const isCursor = mark => namesOf(mark).state === cursor.state && namesOf(mark).action === cursor.action;

  // On a plot, the nearest mark in that direction.
  function beside(from, marks, down, right) {
    const origin = from.getBoundingClientRect();
    const distances = marks.map(mark => {
      const box = mark.getBoundingClientRect(), x = box.x - origin.x, y = box.y - origin.y, ahead = x * right + y * down;
      return ahead > 0.5 ? ahead + 9 * Math.abs(x * down + y * right) : Infinity;
    });
    const least = Math.min(...distances);
    return least < Infinity ? marks[distances.indexOf(least)] : from;
  }

  function move(down, right) {
    const marks = inOrder(), index = Math.max(0, marks.findIndex(isCursor));
    if (!marks.length) return;
    const mark = isPlotted(marks[0]) ? beside(marks[index], marks, down, right) : marks.at((index + down + right) % marks.length);
    cursor = namesOf(mark);
    const { top, left, width, height } = mark.getBoundingClientRect();
    frame.style.cssText = `top:${top}px;left:${left}px;height:${height}px;width:${width}px`;
    frame.hidden = false;
    keys.ariaDescription = mark.ariaLabel;
  }

  function choose() {
    const { name, map, controls } = instance.data;
    send(name, { ...cursor, map, shown: shownInAll(controls) });
  }

  // Not on "click", which is lost if the chart is redrawn while the button is down.
  let pressed = null;
  addEventListener("pointerdown", event => {
    const under = document.elementsFromPoint(event.clientX, event.clientY), marks = choices(instance.data.grid);
    const mark = !event.button && container(instance.data.grid)?.contains(event.target) && under.find(each => marks.includes(each));
    pressed = mark && namesOf(mark);
  }, listening);
  addEventListener("pointerup", () => {
    if (pressed) (cursor = pressed), choose();
    pressed = null;
  }, listening);

  const STEPS = { ArrowUp: [-1, 0], ArrowRight: [0, 1], ArrowDown: [1, 0], ArrowLeft: [0, -1] };
  keys.onfocus = () => move(0, 0);
  keys.onblur = () => (frame.hidden = true);
  keys.onclick = event => {
    if (event.detail) return keys.focus();
    choose();
    frame.hidden = true; // a list brings the chosen state to its top
  };
  keys.onkeydown = event => {
    if (!STEPS[event.key]) return;
    event.preventDefault();
    move(...STEPS[event.key]);
  };
  return () => {};
});
