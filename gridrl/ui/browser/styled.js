// Tells a new session that style.css has arrived, so that the page is drawn only once. It also
// waits for history.js, which must see the first change of address. The report describes the
// device, for ui/device.py.

const LOOK_EVERY = 10;  // milliseconds

function device() {
  return {
    isTouched: matchMedia("(pointer: coarse)").matches,
    isNarrow: matchMedia("(max-width: 640px)").matches,  // as in style.css
  };
}

export default component => mounted(component, (root, instance) => {
  function reportWhenReady() {
    const isReady = window.gridrlHistory && pageStyle().getPropertyValue("--styled");
    if (isReady) instance.component.setStateValue("styled", device());
    else setTimeout(reportWhenReady, LOOK_EVERY);
  }

  let wasAsked = false;
  return function refresh() {
    if (instance.data.asked && !wasAsked) reportWhenReady();
    wasAsked = instance.data.asked;
  };
});
