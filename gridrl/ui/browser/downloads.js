// Figures are saved from the browser, as drawn, so the server needs no renderer.

function svgUrl(drawing) {
  const copy = drawing.cloneNode(true);
  Object.assign(copy.style, { color: pageStyle().color, background: pageStyle().backgroundColor });
  return "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(copy));
}

async function pngUrl(drawing) {
  if (drawing.toDataURL) return drawing.toDataURL();
  const image = Object.assign(new Image(), { src: svgUrl(drawing) });
  await image.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

const titleOf = chart => (chart.getAttribute("aria-label") || "Figure").split(". ")[0];

export default component => mounted(component, (root, instance, { signal }) => {
  const list = element(root, "div", { className: "ours downloads" });
  let listed;
  // A figure can be redrawn while the list is open, as when a partial result is finished.
  const observer = new MutationObserver(refresh);
  observer.observe(document.body, { subtree: true, childList: true, attributeFilter: ["aria-label"] });
  signal.addEventListener("abort", () => observer.disconnect());
  return refresh;

  function refresh() {
    const drawn = charts().filter(drawingOf);
    const titles = drawn.map(titleOf).join("\n");
    if (titles === listed) return;
    listed = titles;
    list.replaceChildren();
    for (const [index, chart] of drawn.entries()) {
      const title = titleOf(chart);
      const row = element(list, "div");
      const formats = drawingOf(chart).toDataURL ? { PNG: pngUrl } : { PNG: pngUrl, SVG: svgUrl };
      for (const [format, url] of Object.entries(formats)) {
        const onclick = async () => {
          const link = { href: await url(charts().map(drawingOf).filter(Boolean)[index]), download: `${title}.${format.toLowerCase()}` };
          Object.assign(document.createElement("a"), link).click();
        };
        element(row, "button", { textContent: format, onclick });
      }
      row.append(title);
    }
  }
});
