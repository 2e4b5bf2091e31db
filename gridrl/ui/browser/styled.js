// Tells a new session that style.css has arrived, so that the page is drawn only once. It also
// waits for history.js, which must see the first change of address.

const LOOK_EVERY = 10;  // milliseconds

export default component => mounted(component, (root, instance) => {
  function reportWhenReady() {
    const isReady = window.gridrlHistory && pageStyle().getPropertyValue("--styled");
    if (isReady) instance.component.setStateValue("styled", true);
    else setTimeout(reportWhenReady, LOOK_EVERY);
  }

  let wasAsked = false;
  return function refresh() {
    if (instance.data.asked && !wasAsked) reportWhenReady();
    wasAsked = instance.data.asked;
  };
});
