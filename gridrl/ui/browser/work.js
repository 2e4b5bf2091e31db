// A tab keeps its newest answers, since Back opens an address that holds older ones.

export default component => mounted(component, (root, instance) => {
  let offered = null;
  return () => {
    const { identity, revision } = instance.data, name = `gridrl ${identity}`;
    const kept = JSON.parse(sessionStorage.getItem(name));
    if (!kept || kept.revision <= revision) sessionStorage.setItem(name, JSON.stringify(instance.data));
    else if (offered !== (offered = `${name} ${kept.revision}`)) send("work", kept);
  };
});
