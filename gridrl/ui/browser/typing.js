// Text that is being typed when the connection drops.
//
// Streamlit disables the box, which then loses the focus without reporting its text. With the
// focus back, the box reports as usual, on Enter or when it is left.

const WATCH_EVERY = 100;  // milliseconds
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

  // A dialog about the connection may still hold the focus, and a new session may replace the
  // box. So the box is watched until the visitor's next key or click.
  let interrupted = null;
  let timer = null;
  function restore() {
    if (!interrupted.isConnected) {
      const boxes = [...document.querySelectorAll(TEXT_BOX)];
      const successor = boxes.find(box => box.ariaLabel === interrupted.ariaLabel);
      if (!successor) return;
      typeInto(successor, interrupted.value);
      interrupted = successor;
    }
    if (document.activeElement !== interrupted) interrupted.focus({ preventScroll: true });
  }
  function stopWatching() {
    clearInterval(timer);
    interrupted = null;
  }
  for (const type of ["keydown", "pointerdown", "beforeinput"]) {
    addEventListener(type, stopWatching, listening);
  }
  listening.signal.addEventListener("abort", stopWatching);

  onReconnect(() => {
    if (!typedIn?.isConnected) return;
    stopWatching();
    interrupted = typedIn;
    restore();
    timer = setInterval(restore, WATCH_EVERY);
  }, listening.signal);
  return () => {};
});
