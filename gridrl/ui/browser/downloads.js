// Figures are saved from the browser, as drawn, so the server needs no renderer.

const PNG_SCALE = 2;

const isCanvas = drawing => drawing instanceof HTMLCanvasElement;
const drawnCharts = () => charts().filter(drawingOf);

// A chart's description begins with its title.
function titleOf(chart) {
  const description = chart.getAttribute("aria-label") || "Figure";
  return description.split(". ")[0];
}

// "SARSA: estimates" becomes "sarsa-estimates", like the names of the CSV files.
function fileStem(title) {
  const words = title.toLowerCase().match(/[\p{L}\p{N}.]+/gu) ?? ["figure"];
  return words.join("-");
}

function dataUrl(blob) {
  return new Promise(resolve => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  });
}

// A picture cannot use the page's font, so it carries a copy. In a wider font, numbers would touch.
async function fontRule() {
  const font = pageFont();
  if (!font) return "";
  const response = await fetch(font.url).catch(() => null);
  if (!response?.ok) return "";
  const source = await dataUrl(await response.blob());
  return `@font-face { font-family: ${font.family}; font-weight: 100 900; src: url(${source}); }`;
}

async function svgUrl(drawing) {
  const copy = drawing.cloneNode(true);
  const style = document.createElementNS(copy.namespaceURI, "style");
  style.textContent = await fontRule();
  copy.append(style);
  copy.style.color = pageStyle().color;
  copy.style.background = pageStyle().backgroundColor;
  const text = new XMLSerializer().serializeToString(copy);
  return `data:image/svg+xml,${encodeURIComponent(text)}`;
}

async function pngUrl(drawing) {
  if (isCanvas(drawing)) return drawing.toDataURL();
  const image = new Image();
  image.src = await svgUrl(drawing);
  await image.decode();
  const canvas = document.createElement("canvas");
  canvas.width = PNG_SCALE * image.width;
  canvas.height = PNG_SCALE * image.height;
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL();
}

// The chart is found by its index, as it may have been redrawn since it was listed.
async function download(index, name, format) {
  const drawing = drawingOf(drawnCharts()[index]);
  const link = document.createElement("a");
  link.href = format === "PNG" ? await pngUrl(drawing) : await svgUrl(drawing);
  link.download = `${name}.${format.toLowerCase()}`;
  link.click();
}

function addRow(list, chart, index, instance) {
  const title = titleOf(chart);
  const row = element(list, "div");
  const formats = isCanvas(drawingOf(chart)) ? ["PNG"] : ["PNG", "SVG"];
  for (const format of formats) {
    const onclick = () => download(index, fileStem(title) + instance.data.ending, format);
    element(row, "button", { textContent: format, onclick });
  }
  row.append(title);
}

export default component => mounted(component, (root, instance, listening) => {
  const list = element(root, "div", { className: "ours downloads" });
  let listedTitles = null;

  function refresh() {
    const drawn = drawnCharts();
    const titles = drawn.map(titleOf).join("\n");
    if (titles === listedTitles) return;
    listedTitles = titles;
    list.replaceChildren();
    drawn.forEach((chart, index) => addRow(list, chart, index, instance));
  }

  // A figure can be redrawn while the list is open, as when a partial result is finished.
  const changes = { subtree: true, childList: true, attributeFilter: ["aria-label"] };
  observe(document.body, changes, refresh, listening.signal);
  return refresh;
});
