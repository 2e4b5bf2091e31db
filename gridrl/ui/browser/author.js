// Whoever is sent the address of a question that is being written gets the question. Only the tab
// that wrote it gets the form again, after Back or a lost connection. The address holds a token,
// and a tab remembers the tokens under which it has written.

export default component => mounted(component, (root, instance) => {
  let toldInbox = null;  // each session is told only once

  return function refresh() {
    const data = instance.data;
    const storageKey = `gridrl author ${data.token}`;
    if (data.isWriting) {
      sessionStorage.setItem(storageKey, "yes");
    } else if (sessionStorage.getItem(storageKey) && toldInbox !== data.inbox) {
      toldInbox = data.inbox;
      send("author");
    }
  };
});
