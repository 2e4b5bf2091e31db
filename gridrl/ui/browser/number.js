// One number, which can be dragged or typed. It sends only what the visitor does to it.

const ARROW_SIGNS = { ArrowUp: 1, ArrowDown: -1 };

export default component => mounted(component, (root, instance) => {
  const row = element(root, "div", { className: "ours number" });
  const label = element(row, "label");
  const slider = element(row, "input", { type: "range", step: 0.01 });
  const box = element(row, "input", { type: "number", step: "any" });
  let isEditing = false;
  let lastSent = {};  // the latest event's number, and the inbox that the event was for

  function commit() {
    if (!isEditing) return;
    isEditing = false;
    const value = box.value === "" ? null : Number(box.value);
    const number = send(instance.data.name, value);
    lastSent = { inbox: instance.data.inbox, number };
  }

  function copySliderToBox() {
    isEditing = true;
    box.value = slider.value;
    slider.classList.remove("unset");
  }

  function copyBoxToSlider() {
    isEditing = true;
    if (box.value !== "") slider.value = box.value;
  }

  slider.oninput = copySliderToBox;
  slider.onchange = commit;
  slider.onpointerup = commit;
  slider.onblur = commit;
  box.oninput = copyBoxToSlider;
  box.onblur = commit;
  box.onkeydown = event => {
    event.stopPropagation();  // Streamlit would take a letter for one of its shortcuts
    if (event.key === "Enter") commit();
    const sign = ARROW_SIGNS[event.key];
    if (!sign) return;
    event.preventDefault();
    slider.value = Number(slider.value) + sign * instance.data.step;
    copySliderToBox();
    commit();
  };

  return function refresh() {
    const data = instance.data;
    label.textContent = data.label;
    label.hidden = !data.labelled;
    row.title = data.help;
    for (const input of [slider, box]) {
      input.min = data.low;
      input.max = data.high;
      input.ariaLabel = data.label;
    }
    box.placeholder = data.placeholder;

    // A page that was drawn before the latest change arrived holds an older value.
    const isOutdated = lastSent.inbox === data.inbox && lastSent.number > data.applied;
    if (isEditing || isOutdated) return;
    const isUnset = data.value === null;
    slider.value = data.value ?? data.resting;
    slider.classList.toggle("unset", isUnset);
    box.value = isUnset ? "" : Number(data.value.toPrecision(6));
  };
});
