// What all our components are built from.

// Streamlit runs a component again whenever its data changes. This builds the component only once.
//
// `build(root, instance, listening)` makes the elements, and returns a function that refreshes them
// from `instance.data`. Listeners that are added with the options `listening` hear an event before
// Streamlit does, and end when the component is removed.
function mounted(component, build) {
  const root = component.parentElement;
  root.instance ??= { listeners: new AbortController() };
  const instance = root.instance;
  instance.component = component;
  instance.data = component.data;
  const listening = { signal: instance.listeners.signal, capture: true };
  instance.refresh ??= build(root, instance, listening);
  instance.refresh();

  return function remove() {
    instance.listeners.abort();
    root.querySelector(".ours")?.remove();
    delete root.instance;
  };
}

function element(parent, tag, properties = {}) {
  const child = document.createElement(tag);
  Object.assign(child, properties);
  return parent.appendChild(child);
}

// Calls `act` after each of these changes to the target, until the signal aborts.
function observe(target, changes, act, signal) {
  const observer = new MutationObserver(act);
  observer.observe(target, changes);
  signal.addEventListener("abort", () => observer.disconnect());
}

// False if the page was reached by Back, Forward or Reload.
function wasOpenedByLink() {
  const [arrival] = performance.getEntriesByType("navigation");
  return arrival.type === "navigate";
}

// All components share one queue of events, which outbox.js sends to the server.
window.gridrlOutbox ??= { count: 0, events: [], flush() {} };
const outbox = window.gridrlOutbox;

// Returns the event's number.
function send(name, event) {
  outbox.count += 1;
  outbox.events.push([outbox.count, name, event]);
  outbox.flush();
  return outbox.count;
}
