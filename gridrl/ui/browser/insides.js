// Everything that our scripts know about Streamlit's and Vega's DOM. style.css knows the rest.

const CHART = "[data-testid=stVegaLiteChart]";
const container = key => document.querySelector(`.st-key-${key}`);
const charts = (within = document) => [...(within?.querySelectorAll(CHART) ?? [])].filter(chart => chart.checkVisibility());
const drawingOf = chart => chart.querySelector(".marks");
const pageStyle = () => getComputedStyle(document.querySelector(".stApp"));

// A played chart binds its frame to a slider, which is hidden. Moving that redraws the chart.
const frameInputs = key => container(key)?.querySelectorAll(".vega-bind input[type=range]") ?? [];

// The grid's cells are a chart's first layer.
const cellsBox = key => container(key)?.querySelector(".mark-rect.role-mark")?.getBoundingClientRect();

// A button with the key "edit.undo" is named "undo".
const isButtonNamed = (target, name) =>
  target.closest("button:enabled")?.closest(".stElementContainer")?.className.match(/st-key-\S+-(\w+)/)?.[1] === name;

const menuIsOpen = () => document.querySelector("[role=combobox][aria-expanded=true]");

// Streamlit runs a component again whenever its data changes. This makes the element only once.
function mounted(component, build) {
  const root = component.parentElement;
  root.instance ??= { listeners: new AbortController() };
  const instance = Object.assign(root.instance, { component, data: component.data });
  instance.refresh ??= build(root, instance, { signal: instance.listeners.signal, capture: true });
  instance.refresh();
  return () => {
    instance.listeners.abort();
    root.querySelector(".ours")?.remove();
    delete root.instance;
  };
}

function element(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Streamlit keeps only a widget's latest value, so that value is the list of all events that the
// server has not yet acknowledged. None is lost during a redraw, and none counts twice.
function send(instance, event) {
  const queue = (instance.queue ??= { id: String(Math.random()), sent: 0, waiting: [] });
  const [id, seen] = instance.data.seen ?? [];
  queue.waiting = queue.waiting.filter(([number]) => id !== queue.id || number > seen);
  queue.waiting.push([++queue.sent, event]);
  instance.component.setStateValue("events", { id: queue.id, waiting: [...queue.waiting] });
}
