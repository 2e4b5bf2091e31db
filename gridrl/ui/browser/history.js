// Back and Forward open their link afresh.

const hasState = address => String(address).includes("state=");

export default () => {
  if (window.gridrlHistory) return;
  window.gridrlHistory = true;

  // To switch pages, Streamlit clears the query, and then sets the new query and the new path in
  // separate steps. They make one entry here, so that Back never finds a half-changed address.
  const push = history.pushState.bind(history);
  let leaving = null;
  history.pushState = (data, title, address) => {
    const halfChanged = leaving === location.pathname || !hasState(location.search);
    const from = location.pathname;
    halfChanged ? history.replaceState(data, title, address) : push(data, title, address);
    if (location.pathname !== from) leaving = null;
    else if (!hasState(address)) leaving = from;
  };

  addEventListener("popstate", event => {
    event.stopImmediatePropagation();
    hasState(location.search) ? location.reload() : history.back();
  }, true);
};
