// Everything that our scripts know about Streamlit's and Vega's DOM. style.css knows the rest.

const CHART = "[data-testid=stVegaLiteChart]";
const container = key => document.querySelector(`.st-key-${key}`);
const charts = (within = document) => [...(within?.querySelectorAll(CHART) ?? [])].filter(chart => chart.checkVisibility());
const drawingOf = chart => chart.querySelector(".marks");
const pageStyle = () => getComputedStyle(document.querySelector(".stApp"));

// A played chart binds its frame to a slider, which is hidden. Moving that redraws the chart.
const frameInputs = key => container(key)?.querySelectorAll(".vega-bind input[name=frame]") ?? [];

// The grid's cells are a chart's first layer.
const cellsBox = key => container(key)?.querySelector(".mark-rect.role-mark")?.getBoundingClientRect();
const lastCell = key => container(key)?.querySelector(".mark-rect.role-mark > :last-child")?.__data__.datum;

// The states and actions that can be chosen on any other figure, and the names in their data.
const choices = key => [...(container(key)?.querySelectorAll("[aria-roledescription=choice]") ?? [])];
const namesOf = ({ __data__: { datum } }) => ({ state: datum.state, action: datum.action });
const isPlotted = mark => "panel" in mark.__data__.datum;

// A button with the key "edit.undo" is named "undo".
const isButtonNamed = (target, name) =>
  target.closest("button:enabled")?.closest(".stElementContainer")?.className.match(/st-key-\S+-(\w+)/)?.[1] === name;

const menuIsOpen = () => document.querySelector("[role=combobox][aria-expanded=true]");

function onReconnect(act, signal) {
  const app = document.querySelector(".stApp");
  const observer = new MutationObserver(() => app.dataset.testConnectionState === "CONNECTED" && act());
  observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
  signal.addEventListener("abort", () => observer.disconnect());
}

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

// What a control shows just now, which the server may not have heard yet.
function shownIn(key) {
  const control = container(key.replaceAll(".", "-"));
  return control?.querySelector("[role=radio][aria-checked=true]")?.textContent ?? control?.querySelector("input")?.value;
}
const shownInAll = keys => Object.fromEntries(keys.map(key => [key, shownIn(key)]));

// A table is drawn on a canvas. The cell that is being typed in has a box laid over it.
const cellEditor = () => document.querySelector(".gdg-clip-region")?.parentElement;
function rightEdgeOfCell(editor) {
  return editor.getBoundingClientRect().left + parseFloat(getComputedStyle(editor).minWidth);
}
function rightEdgeOfFocusedTable() {
  const scroller = document.activeElement.closest("[data-testid=stDataFrame]")?.querySelector(".dvn-scroller");
  if (!scroller) return Infinity;
  return scroller.getBoundingClientRect().left + scroller.scrollWidth - scroller.scrollLeft;
}
const pressKey = key => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

// A text area reports its text on Ctrl+Enter.
const submit = area => area.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));

// All components share one queue, which outbox.js sends. Returns the event's number.
const outbox = (window.gridrlOutbox ??= { count: 0, events: [], flush() {} });
function send(name, event) {
  outbox.events.push([++outbox.count, name, event]);
  outbox.flush();
  return outbox.count;
}
