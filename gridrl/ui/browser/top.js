// Each screen of a sheet opens at its top, wherever the screen before was scrolled to.

export default component => mounted(component, (root, instance) => {
  let screen = instance.data.screen;
  return function refresh() {
    if (instance.data.screen === screen) return;
    screen = instance.data.screen;
    scrollingPart().scrollTo(0, 0);
  };
});
