// Streamlit merges quick presses of one button. These buttons' presses are queued, so each counts.

export default component => mounted(component, (root, instance, listening) => {
  addEventListener("click", event => {
    const name = instance.data.names.find(name => isButtonNamed(event.target, name));
    if (!name) return;
    event.stopPropagation();
    send(instance, name);
  }, listening);
  return () => {};
});
