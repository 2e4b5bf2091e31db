// Back opens the earlier link afresh. An address with no state is a step on the way, and is skipped.

export default () => {
  window.gridrlBack ??= event => {
    event.stopImmediatePropagation();
    location.search.includes("state=") ? location.reload() : history.back();
  };
  addEventListener("popstate", window.gridrlBack, true);
};
