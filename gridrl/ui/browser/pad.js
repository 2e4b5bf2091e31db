// Buttons and arrow keys that drive the agent.

const KEYS = { ArrowUp: "up", ArrowRight: "right", ArrowDown: "down", ArrowLeft: "left" };

export default component => mounted(component, (root, instance, listening) => {
  const pad = element(root, "div", { className: "ours pad" });
  // The keys drive wherever the focus was left. A control keeps them only while it is being typed
  // in, or if the Tab key led to it.
  let claimed = false, drawn = "";
  const isKeypad = () => instance.data.actions.some(([, , down]) => down !== undefined);
  const isField = target => target.matches?.("textarea, input[type=text]:not([role=combobox]), input[type=number]");
  addEventListener("pointerdown", event => (claimed = isField(event.composedPath()[0])), listening);
  addEventListener("input", event => (claimed ||= isField(event.composedPath()[0])), listening);
  addEventListener("keydown", event => {
    if (["Tab", "Enter", "Escape"].includes(event.key)) claimed = event.key === "Tab";
    const action = KEYS[event.key];
    if (!action || !isKeypad() || event.altKey || event.ctrlKey || event.metaKey || menuIsOpen()) return;
    if (claimed && !event.composedPath().includes(pad)) return;
    event.preventDefault();
    event.stopPropagation();
    if (instance.data.actions.some(([name]) => name === action)) send("move", action);
  }, listening);

  return () => {
    if (drawn === (drawn = JSON.stringify(instance.data.actions))) return;
    pad.replaceChildren();
    pad.classList.toggle("named", !isKeypad());
    pad.classList.toggle("crowded", instance.data.actions.length > 15);
    for (const [name, textContent, down, right] of instance.data.actions) {
      const button = element(pad, "button", { textContent, onclick: () => send("move", name) });
      if (isKeypad()) [button.ariaLabel, button.style.gridArea] = [`Move ${name}`, `${down + 2} / ${right + 2}`];
    }
  };
});
