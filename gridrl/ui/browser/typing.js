// Text that is being typed when the connection drops.
//
// Streamlit disables the box, which then loses the focus without reporting its text. With the
// focus back, the box reports as usual, on Enter or when it is left.

const TEXT_BOX = "textarea, input:is([type=text], [type=number]):not([role=combobox])";

function typeInto(box, text) {
  // React ignores a value that is assigned to the element itself.
  Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value").set.call(box, text);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

export default component => mounted(component, (root, instance, listening) => {
  let typedIn = null;
  addEventListener("input", ({ target }) => {
    if (target.matches?.(TEXT_BOX)) typedIn = target;
  }, listening);
  addEventListener("focusout", ({ target }) => {
    if (target === typedIn && !target.disabled && !interrupted) typedIn = null;
  }, listening);

  // A new session may replace the box, so it is watched until the visitor's next key or click.
  let interrupted = null;
  const watcher = new MutationObserver(() => {
    if (interrupted.isConnected) return;
    const boxes = [...document.querySelectorAll(TEXT_BOX)];
    const successor = boxes.find(box => box.ariaLabel === interrupted.ariaLabel);
    if (!successor) return;
    successor.focus();
    typeInto(successor, interrupted.value);
    interrupted = successor;
  });
  function stopWatching() {
    watcher.disconnect();
    interrupted = null;
  }
  addEventListener("keydown", stopWatching, listening);
  addEventListener("pointerdown", stopWatching, listening);
  listening.signal.addEventListener("abort", stopWatching);

  onReconnect(() => {
    if (!typedIn?.isConnected) return;
    interrupted = typedIn;
    interrupted.focus();
    watcher.observe(document.body, { childList: true, subtree: true });
  }, listening.signal);
  return () => {};
});
