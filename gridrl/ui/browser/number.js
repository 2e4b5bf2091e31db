// One number, which can be dragged or typed. It sends only what the visitor does to it.

export default component => mounted(component, (root, instance) => {
  const row = element(root, "div", { className: "ours number" });
  const label = element(row, "label");
  const slider = element(row, "input", { type: "range", step: 0.01 });
  const box = element(row, "input", { type: "number", step: "any" });
  let editing = false, sent = {};

  function commit() {
    if (!editing) return;
    editing = false;
    sent = { inbox: instance.data.inbox, number: send(instance.data.name, box.value === "" ? null : Number(box.value)) };
  }
  slider.oninput = () => {
    [editing, box.value] = [true, slider.value];
    slider.classList.remove("unset");
  };
  box.oninput = () => {
    editing = true;
    if (box.value !== "") slider.value = box.value;
  };
  slider.onchange = slider.onpointerup = slider.onblur = box.onblur = commit;
  box.onkeydown = event => {
    event.stopPropagation();  // Streamlit would take a letter for one of its shortcuts
    if (event.key === "Enter") commit();
    const way = { ArrowUp: 1, ArrowDown: -1 }[event.key];
    if (!way) return;
    event.preventDefault();
    slider.value = Number(slider.value) + way * instance.data.step;
    slider.oninput();
    commit();
  };

  return () => {
    const { data } = instance;
    Object.assign(label, { textContent: data.label, hidden: !data.labelled });
    row.title = data.help;
    for (const input of [slider, box]) Object.assign(input, { min: data.low, max: data.high, ariaLabel: data.label });
    box.placeholder = data.placeholder;
    // A page that was drawn before the latest change arrived holds an older value.
    if (editing || (sent.inbox === data.inbox && sent.number > data.applied)) return;
    slider.value = data.value ?? data.resting;
    slider.classList.toggle("unset", data.value === null);
    box.value = data.value === null ? "" : Number(data.value.toPrecision(6));
  };
});
