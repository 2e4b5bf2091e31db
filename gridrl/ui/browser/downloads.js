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

export default component => mounted(component, root => {
  const list = element(root, "div", { className: "ours downloads" });
  return () => {
    list.replaceChildren();
    for (const chart of charts().filter(drawingOf)) {
      const title = (chart.getAttribute("aria-label") || "Figure").split(". ")[0];
      const row = element(list, "div");
      const formats = drawingOf(chart).toDataURL ? { PNG: pngUrl } : { PNG: pngUrl, SVG: svgUrl };
      for (const [format, url] of Object.entries(formats)) {
        const onclick = async () => {
          const link = { href: await url(drawingOf(chart)), download: `${title}.${format.toLowerCase()}` };
          Object.assign(document.createElement("a"), link).click();
        };
        element(row, "button", { textContent: format, onclick });
      }
      row.append(title);
    }
  };
});
