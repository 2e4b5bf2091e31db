// Tells a new session that style.css has arrived, so that the page is drawn only once.

export default component => mounted(component, (root, instance) => {
  const isStyled = () => pageStyle().getPropertyValue("--styled");
  const report = () => (isStyled() ? instance.component.setStateValue("styled", true) : setTimeout(report, 10));
  let asked = false;
  return () => {
    if (instance.data.asked && !asked) report();
    asked = instance.data.asked;
  };
});
