// Where the app is in a frame, as on Community Cloud, the browser's own Print takes the outer page,
// and gives one page. `window.print()` takes the app's frame, and gives every page.

const LOOK_EVERY = 100;  // milliseconds

function paperIsReady() {
  if (scriptIsRunning() || isLoadingIn("paper")) return false;
  return charts().every(drawingOf);
}

// The browser puts the title at the top of each page, and names a PDF after it.
function printPaper() {
  const title = document.title;
  document.title = container("paper").querySelector("h2").textContent;
  addEventListener("afterprint", () => { document.title = title; }, { once: true });
  window.print();
}

export default component => mounted(component, (root, instance, listening) => {
  const holder = element(root, "div", { className: "ours" });
  const button = element(holder, "button", { textContent: "Print this sheet" });
  let timer = null;

  function printWhenReady() {
    if (!paperIsReady()) return;
    clearInterval(timer);
    printPaper();
  }

  button.onclick = event => {
    if (event.detail > 1) return;  // the second click of a double click
    clearInterval(timer);
    timer = setInterval(printWhenReady, LOOK_EVERY);
  };
  listening.signal.addEventListener("abort", () => clearInterval(timer));
  return function refresh() {};
});
