// Back and Forward open their link afresh. Only a step that the visitor took makes an entry.

const TIME_TO_SEND = 200;  // milliseconds
const hasState = address => String(address).includes("state=");

// An address on a sheet names its screen. Answers change the address, but not the screen.
const screenOf = address => new URL(address, location.href).searchParams.get("screen");
const isSameScreen = address => screenOf(address) !== null && screenOf(address) === screenOf(location.href);

export default () => {
  if (window.gridrlHistory) return;
  window.gridrlHistory = true;

  // The app may rewrite the link that it opens. As a new entry, that would undo every Back.
  let hasActed = false;
  for (const type of ["pointerdown", "click", "keydown", "input", "drop"]) {
    addEventListener(type, () => { hasActed = true; }, true);
  }

  // To switch pages, Streamlit clears the query, and then sets the new query and the new path in
  // separate steps. They make one entry here, so that Back never finds a half-changed address.
  const push = history.pushState.bind(history);
  let leaving = null;
  history.pushState = (data, title, address) => {
    const halfChanged = leaving === location.pathname || !hasState(location.search);
    const from = location.pathname;
    if (hasActed && !halfChanged && !isSameScreen(address)) push(data, title, address);
    else history.replaceState(data, title, address);
    if (location.pathname !== from) leaving = null;
    else if (!hasState(address)) leaving = from;
  };

  addEventListener("popstate", event => {
    event.stopImmediatePropagation();
    if (!hasState(location.search)) {
      history.back();
      return;
    }
    // Leaving a box sends what was typed in it, so that Undo can bring that text back.
    // Streamlit would then write its own address over the one that Back has just opened.
    history.pushState = () => {};
    history.replaceState = () => {};
    const isTyping = document.activeElement.matches("textarea, input");
    document.activeElement.blur();
    setTimeout(() => location.reload(), isTyping ? TIME_TO_SEND : 0);
  }, true);
};
