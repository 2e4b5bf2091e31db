// Sends the queue of events. session/inbox.py is the other end.

export default component => mounted(component, (root, instance, { signal }) => {
  let inbox = null;
  // Streamlit keeps only a widget's latest value, so that value holds every unacknowledged event.
  outbox.flush = () => {
    document.body.classList.toggle("sending", outbox.events.length > 0);
    instance.component.setStateValue("queue", { inbox, events: [...outbox.events] });
  };
  // Even an empty queue is sent. The session may have ended, and this starts the next one.
  onReconnect(outbox.flush, signal);

  // After Back or a reload, the session that this tab has just left still holds its Undo.
  function recallLastSession() {
    const [arrival] = performance.getEntriesByType("navigation");
    const isFirst = !window.gridrlArrived;
    window.gridrlArrived = true;
    if (instance.data.embedded) return;
    const last = sessionStorage.gridrlInbox;
    sessionStorage.gridrlInbox = inbox;
    if (isFirst && last && arrival.type !== "navigate") send("return", last);
  }

  return () => {
    const isNew = inbox !== instance.data.inbox;
    inbox = instance.data.inbox;
    outbox.events = outbox.events.filter(([number]) => number > instance.data.applied);
    document.body.classList.toggle("sending", outbox.events.length > 0);
    if (!isNew) return;
    if (outbox.events.length) outbox.flush();
    recallLastSession();
  };
});
