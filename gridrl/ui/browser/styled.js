// Tells a new session that style.css has arrived, so that the page is drawn only once. It also
// waits for history.js, which must see the first change of address.

export default component => mounted(component, (root, instance) => {
  const isReady = () => window.gridrlHistory && pageStyle().getPropertyValue("--styled");
  const report = () => (isReady() ? instance.component.setStateValue("styled", true) : setTimeout(report, 10));
  let asked = false;
  return () => {
    if (instance.data.asked && !asked) report();
    asked = instance.data.asked;
  };
});
