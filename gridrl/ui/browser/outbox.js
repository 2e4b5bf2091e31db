// Sends the queue of events. session/inbox.py is the other end.

// style.css keeps a link from being copied while the server is about to replace it.
function markWhetherSending() {
  document.body.classList.toggle("sending", outbox.events.length > 0);
}

export default component => mounted(component, (root, instance, listening) => {
  let inbox = null;  // the id of the session's inbox

  // Streamlit keeps only a widget's latest value, so that value holds every unacknowledged event.
  outbox.flush = () => {
    markWhetherSending();
    instance.component.setStateValue("queue", { inbox, events: [...outbox.events] });
  };
  // Even an empty queue is sent. The session may have ended, and this starts the next session.
  onReconnect(outbox.flush, listening.signal);

  // After Back or a reload, the session that this tab has just left still holds its Undo.
  function recallLastSession() {
    const isFirstSinceLoading = !window.gridrlArrived;
    window.gridrlArrived = true;
    if (instance.data.embedded) return;
    const lastInbox = sessionStorage.gridrlInbox;
    sessionStorage.gridrlInbox = inbox;
    if (isFirstSinceLoading && lastInbox && !wasOpenedByLink()) send("return", lastInbox);
  }

  return function refresh() {
    const isNewSession = inbox !== instance.data.inbox;
    inbox = instance.data.inbox;
    outbox.events = outbox.events.filter(([number]) => number > instance.data.applied);
    markWhetherSending();
    if (!isNewSession) return;
    if (outbox.events.length > 0) outbox.flush();
    recallLastSession();
  };
});
