// Back and Forward open their link afresh. Only a step that the visitor took makes an entry.

const TIME_TO_SEND = 200;  // milliseconds
const hasState = address => String(address).includes("state=");

// An address on a sheet names its screen. Answers change the address, but not the screen.
const screenOf = address => new URL(address, location.href).searchParams.get("screen");

function isSameScreen(address) {
  const screen = screenOf(address);
  return screen !== null && screen === screenOf(location.href);
}

function makeEntriesOnlyForSteps() {
  // The app may rewrite the link that it opens. As a new entry, that would undo every Back.
  let hasActed = false;
  function noteAction() {
    hasActed = true;
  }
  for (const type of ["pointerdown", "click", "keydown", "input", "drop"]) {
    addEventListener(type, noteAction, { capture: true });
  }

  // To switch pages, Streamlit clears the query, and then sets the new query and the new path in
  // separate steps. They make one entry here, so that Back never finds a half-changed address.
  const pushState = history.pushState.bind(history);
  let pathBeingLeft = null;
  history.pushState = (data, title, address) => {
    const oldPath = location.pathname;
    const isHalfChanged = pathBeingLeft === oldPath || !hasState(location.search);
    if (hasActed && !isHalfChanged && !isSameScreen(address)) pushState(data, title, address);
    else history.replaceState(data, title, address);

    if (location.pathname !== oldPath) pathBeingLeft = null;
    else if (!hasState(address)) pathBeingLeft = oldPath;
  };
}

function openAfresh(event) {
  event.stopImmediatePropagation();
  if (!hasState(location.search)) {
    history.back();
    return;
  }
  // Leaving a box sends what was typed in it, so that Undo can bring that text back.
  // Streamlit would then write its own address over the address that Back has just opened.
  history.pushState = () => {};
  history.replaceState = () => {};
  const isTyping = document.activeElement.matches("textarea, input");
  document.activeElement.blur();
  setTimeout(() => location.reload(), isTyping ? TIME_TO_SEND : 0);
}

export default () => {
  if (window.gridrlHistory) return;
  window.gridrlHistory = true;
  makeEntriesOnlyForSteps();
  addEventListener("popstate", openAfresh, { capture: true });
};
