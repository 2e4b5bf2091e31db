// The tab remembers which lessons were answered rightly, because a lesson's short link does not.

const TICKS = "gridrl ticks";

function storedTicks() {
  try {
    return [...JSON.parse(sessionStorage.getItem(TICKS))];
  } catch {
    return [];
  }
}

export default component => mounted(component, (root, instance, listening) => {
  // The card's link opens a new tab, which gets a copy of this tab's storage only from an opener.
  addEventListener("click", event => {
    const link = event.target.closest?.("a");
    if (link && isInside("lesson-title", link)) link.rel = "opener";
  }, listening);

  let hasReported = false;
  return function refresh() {
    const ticks = instance.data.ticks;
    const missing = storedTicks().filter(name => !ticks.includes(name));
    sessionStorage.setItem(TICKS, JSON.stringify([...missing, ...ticks]));
    if (instance.data.asked && missing.length > 0 && !hasReported) {
      hasReported = true;
      send("ticks", missing);
    }
  };
});
