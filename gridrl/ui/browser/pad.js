// Buttons and arrow keys that drive the agent.

const ACTION_OF_KEY = { ArrowUp: "up", ArrowRight: "right", ArrowDown: "down", ArrowLeft: "left" };
const CENTRE = 2;  // the middle row and column of a keypad
const MOST_UNCROWDED = 15;  // buttons

// On a keypad, `down` and `right` say how far from the centre the action's button goes.
function readAction([name, sign, down, right]) {
  return { name, sign, down, right };
}

export default component => mounted(component, (root, instance, listening) => {
  const pad = element(root, "div", { className: "ours pad" });
  const actions = () => instance.data.actions.map(readAction);
  const isKeypad = () => actions().some(action => action.down !== undefined);

  // The arrow keys drive wherever the focus was left. A control keeps the keys only while it is
  // being typed in, or if the Tab key led to it.
  let controlHasKeys = false;
  const isInTextBox = event => isTextBox(event.composedPath()[0]);

  addEventListener("pointerdown", event => {
    controlHasKeys = isInTextBox(event);
  }, listening);

  addEventListener("input", event => {
    if (isInTextBox(event)) controlHasKeys = true;
  }, listening);

  addEventListener("keydown", event => {
    if (event.key === "Tab") controlHasKeys = true;
    if (event.key === "Enter" || event.key === "Escape") controlHasKeys = false;

    const name = ACTION_OF_KEY[event.key];
    const isShortcut = event.altKey || event.ctrlKey || event.metaKey;
    if (!name || !isKeypad() || isShortcut || menuIsOpen()) return;
    const isOnPad = event.composedPath().includes(pad);
    if (controlHasKeys && !isOnPad) return;
    event.preventDefault();
    event.stopPropagation();
    if (actions().some(action => action.name === name)) send("move", name);
  }, listening);

  function addButton(action) {
    const button = element(pad, "button", { textContent: action.sign });
    button.onclick = () => send("move", action.name);
    if (isKeypad()) {
      button.ariaLabel = `Move ${action.name}`;
      button.style.gridArea = `${CENTRE + action.down} / ${CENTRE + action.right}`;
    }
  }

  let drawnActions = "";
  return function refresh() {
    const wantedActions = JSON.stringify(instance.data.actions);
    if (wantedActions === drawnActions) return;
    drawnActions = wantedActions;
    pad.replaceChildren();
    pad.classList.toggle("named", !isKeypad());
    pad.classList.toggle("crowded", actions().length > MOST_UNCROWDED);
    for (const action of actions()) addButton(action);
  };
});
