// Whoever is sent the address of a question that is being written gets the question. Only the tab
// that wrote it gets the form again, after Back or a lost connection. The tab knows its own tokens.

export default component => mounted(component, (root, instance) => {
  let claimed = null;
  return () => {
    const { token, isWriting, inbox } = instance.data;
    const name = `gridrl author ${token}`;
    if (isWriting) {
      sessionStorage.setItem(name, "yes");
    } else if (sessionStorage.getItem(name) && claimed !== inbox) {
      claimed = inbox;
      send("author");
    }
  };
});
