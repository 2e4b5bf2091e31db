// What picker.js and name_picker.js share. This file goes in front of both.

const ARROW_STEPS = {
  ArrowUp: { down: -1, right: 0 },
  ArrowRight: { down: 0, right: 1 },
  ArrowDown: { down: 1, right: 0 },
  ArrowLeft: { down: 0, right: -1 },
};

// A click that the keyboard made has no count of clicks.
const isByMouse = click => click.detail > 0;
const isMainButton = event => !event.button;

function showFrame(frame, { top, left, height, width }) {
  frame.style.cssText = `top:${top}px;left:${left}px;height:${height}px;width:${width}px`;
  frame.hidden = false;
}

// Sends what was chosen, with the map that it is on and what the brush's controls show.
function sendChoice(data, choice) {
  const shown = {};
  for (const key of data.controls) shown[key] = shownIn(key);
  send(data.name, { ...choice, map: data.map, shown });
}
