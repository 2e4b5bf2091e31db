// Back and Forward open their link afresh.

const hasState = address => String(address).includes("state=");

export default ({ data }) => {
  const last = data.inbox && sessionStorage.gridrlInbox;
  if (data.inbox) sessionStorage.gridrlInbox = data.inbox;
  if (window.gridrlHistory) return;
  window.gridrlHistory = true;

  // The session that this tab has just left still holds its Undo.
  const [arrival] = performance.getEntriesByType("navigation");
  if (last && arrival.type !== "navigate") send("return", last);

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
