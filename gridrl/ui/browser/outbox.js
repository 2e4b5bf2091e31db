// Sends the queue of events. session/inbox.py is the other end.

export default component => mounted(component, (root, instance, { signal }) => {
  let inbox = null;
  // Streamlit keeps only a widget's latest value, so that value holds every unacknowledged event.
  outbox.flush = () => {
    document.body.classList.add("sending");
    instance.component.setStateValue("queue", { inbox, events: [...outbox.events] });
  };
  const resend = () => outbox.events.length && outbox.flush();
  onReconnect(resend, signal);

  return () => {
    const isNew = inbox !== instance.data.inbox;
    inbox = instance.data.inbox;
    outbox.events = outbox.events.filter(([number]) => number > instance.data.applied);
    document.body.classList.toggle("sending", outbox.events.length > 0);
    if (isNew) resend();
  };
});
