// Text that is being typed when the connection drops.
//
// Streamlit disables the box, which then loses the focus without reporting its text. With the
// focus back, the box reports as usual, on Enter or when it is left.

const WATCH_EVERY = 100;  // milliseconds

function typeInto(box, text) {
  // React ignores a value that is assigned to the element itself, so the browser's setter is used.
  const valueProperty = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(box), "value");
  valueProperty.set.call(box, text);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

export default component => mounted(component, (root, instance, listening) => {
  let typedIn = null;  // the box that has been typed in and not yet left
  let interrupted = null;  // the same box, while it is watched after a reconnection
  let timer = null;

  addEventListener("input", event => {
    if (isTextBox(event.target)) typedIn = event.target;
  }, listening);

  addEventListener("focusout", event => {
    const box = event.target;
    if (box === typedIn && !box.disabled && !interrupted) typedIn = null;
  }, listening);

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

  // A dialog about the connection may still hold the focus, and a new session may replace the
  // box. So the box is watched until the visitor's next key or click.
  function startWatching() {
    if (!typedIn?.isConnected) return;
    stopWatching();
    interrupted = typedIn;
    restore();
    timer = setInterval(restore, WATCH_EVERY);
  }

  function stopWatching() {
    clearInterval(timer);
    interrupted = null;
  }

  for (const type of ["keydown", "pointerdown", "beforeinput"]) {
    addEventListener(type, stopWatching, listening);
  }
  listening.signal.addEventListener("abort", stopWatching);
  onReconnect(startWatching, listening.signal);
  return function refresh() {};
});
