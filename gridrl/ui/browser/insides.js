// Everything that our scripts know about Streamlit's and Vega's DOM. style.css knows the rest.
// This file and common.js go in front of each component's script.

// The page

// The container or the widget that Python gave this key.
const container = key => document.querySelector(`.st-key-${key}`);
const isInside = (key, target) => container(key)?.contains(target);
const app = () => document.querySelector(".stApp");
const scrollingPart = () => document.querySelector("[data-testid=stMain]");
const pageStyle = () => getComputedStyle(app());
const scriptIsRunning = () => app().dataset.testScriptState !== "notRunning";
const isLoadingIn = key => allIn(key, "[data-testid=stSkeleton]").length > 0;

// The family and the file of the page's upright font, or null if Streamlit does not serve it.
function pageFont() {
  const [family] = pageStyle().fontFamily.split(",");
  const ownSheets = [...document.styleSheets].filter(sheet => sheet.href?.startsWith(origin));
  for (const sheet of ownSheets) {
    for (const rule of sheet.cssRules) {
      if (!(rule instanceof CSSFontFaceRule)) continue;
      const property = name => rule.style.getPropertyValue(name);
      if (property("font-family") !== family || property("font-style") !== "normal") continue;
      const [, path] = property("src").match(/url\("(.+?)"\)/);
      return { family, url: new URL(path, sheet.href) };
    }
  }
  return null;
}

function onReconnect(act, signal) {
  const page = app();
  function onChange() {
    if (page.dataset.testConnectionState === "CONNECTED") act();
  }
  observe(page, { attributeFilter: ["data-test-connection-state"] }, onChange, signal);
}

// The sidebar

const sidebarCoversPage = () => innerWidth <= 768;

function foldSidebar(shouldFold) {
  const sidebar = document.querySelector("[data-testid=stSidebar]");
  if (!sidebar) return;
  const isFolded = sidebar.dataset.collapsed === "true";
  if (isFolded === shouldFold) return;
  const foldButton = sidebar.querySelector("[data-testid=stSidebarCollapseButton] button");
  const openButton = document.querySelector("[data-testid=stExpandSidebarButton]");
  const button = shouldFold ? foldButton : openButton;
  button?.click();
}

// Streamlit stores how the visitor last left the sidebar. This is null if they never moved it.
function sidebarChoice() {
  const key = Object.keys(localStorage).find(name => name.startsWith("stSidebarCollapsed-"));
  return key ? { key, isFolded: localStorage.getItem(key) === "true" } : null;
}

function storeSidebarChoice(choice) {
  const stored = sidebarChoice();
  if (stored) localStorage.removeItem(stored.key);
  if (choice) localStorage.setItem(choice.key, choice.isFolded);
}

// Charts

function charts() {
  const all = [...document.querySelectorAll("[data-testid=stVegaLiteChart]")];
  return all.filter(chart => chart.checkVisibility());
}

const chartAround = target => target.closest?.("[data-testid=stVegaLiteChart]");

// The other charts in the same row of columns.
function chartsBeside(chart) {
  const row = chart.closest("[data-testid=stHorizontalBlock]");
  return charts().filter(other => other !== chart && row?.contains(other));
}

// A chart's SVG or canvas.
const drawingOf = chart => chart.querySelector(".marks");
const datumOf = mark => mark.__data__.datum;
const allIn = (key, selector) => [...(container(key)?.querySelectorAll(selector) ?? [])];

function hideTooltip() {
  document.getElementById("vg-tooltip-element")?.classList.remove("visible");
}

// A played chart binds its frame to a hidden slider. Moving the slider redraws the chart.
const frameInputs = key => allIn(key, ".vega-bind input[name=frame]");

// A grid's cells are its chart's first layer.
const cellLayer = key => container(key)?.querySelector(".mark-rect.role-mark");

// The marks of the states and actions that can be chosen on any other figure.
const choices = key => allIn(key, "[aria-roledescription=choice]");

// Widgets

// A menu is an input too, with the role of a combobox.
const TEXT_BOX = "textarea, input:is([type=text], [type=number]):not([role=combobox])";
const isTextBox = target => target.matches?.(TEXT_BOX);
const isTextAreaIn = (key, target) => target.matches?.(`.st-key-${key} textarea`);
const menuIsOpen = () => document.querySelector("[role=combobox][aria-expanded=true]");

// A button with the key "edit.undo" has the class "st-key-edit-undo", and is named "undo".
function buttonName(target) {
  const holder = target.closest("button:enabled")?.closest(".stElementContainer");
  return holder?.className.match(/st-key-\S+-(\w+)/)?.[1];
}

// What a control shows just now, which the server may not have heard yet.
function shownIn(key) {
  const control = container(key.replaceAll(".", "-"));
  const chosen = control?.querySelector("[role=radio][aria-checked=true]");
  if (chosen) return chosen.textContent;
  return control?.querySelector("input")?.value;
}

// The names that are chosen in a menu of several choices, or null if the box has no such menu.
function tagsIn(box) {
  if (!box.querySelector("[data-testid=stMultiSelect]")) return null;
  return [...box.querySelectorAll("[data-tag]")].map(tag => tag.textContent);
}

function pressKey(target, keys) {
  target.dispatchEvent(new KeyboardEvent("keydown", { ...keys, bubbles: true }));
}

// A text area reports its text on Ctrl+Enter.
const submit = area => pressKey(area, { key: "Enter", ctrlKey: true });

// Tables

// A table is drawn on a canvas. The cell that is being typed in has an editor laid over it.
const cellEditor = () => document.querySelector(".gdg-clip-region")?.parentElement;

function rightEdgeOfCell(editor) {
  const cellWidth = parseFloat(getComputedStyle(editor).minWidth);
  return editor.getBoundingClientRect().left + cellWidth;
}

function rightEdgeOfFocusedTable() {
  const table = document.activeElement.closest("[data-testid=stDataFrame]");
  const scroller = table?.querySelector(".dvn-scroller");
  if (!scroller) return Infinity;
  return scroller.getBoundingClientRect().left + scroller.scrollWidth - scroller.scrollLeft;
}
