// What can be taken away.

const PNG_SCALE = 3, LONGEST_PNG_SIDE = 8000, LINE = 19, LEAST_FIGURE_WIDTH = 560;

function save(blob, name) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

// The graph as it is drawn now, over its key and a caption that names the filter.
function figure(canvas, key, caption) {
  const [, , graphWidth, graphHeight] = canvas.box, width = Math.max(graphWidth, LEAST_FIGURE_WIDTH);
  const svg = shape(null, "svg", { "font-family": FONT }), graph = canvas.svg.cloneNode(true);
  const paper = shape(svg, "rect", { width, fill: "white" });
  for (const name of ["id", "class", "role", "aria-label"]) graph.removeAttribute(name);
  for (const [name, value] of Object.entries({ x: (width - graphWidth) / 2, width: graphWidth, height: graphHeight })) graph.setAttribute(name, value);
  svg.append(graph);
  let x = Infinity, y = graphHeight - LINE;
  const flow = (words, look, marks) => {
    const indent = look ? 34 : 0, needed = indent + widthOf(words, 12) + (look ? 16 : 4);
    if (x + needed > width - MARGIN) [x, y] = [MARGIN, y + LINE];
    const group = shape(svg, "g", { transform: `translate(${x} ${y})` });
    if (look) drawSample(group, look, marks, 30);
    shape(group, "text", { x: indent, y: 12, "font-size": 12, fill: INK }, words);
    x += needed;
  };
  for (const entry of key) flow(...entry);
  x = Infinity;
  for (const line of linesOf(caption, width - 2 * MARGIN - 4)) flow(line);
  svg.querySelectorAll(".target").forEach((target) => target.remove());
  const height = y + LINE + MARGIN / 2;
  paper.setAttribute("height", height);
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) svg.setAttribute(name, value);
  return { source: new XMLSerializer().serializeToString(svg), width, height };
}

function linesOf(text, width) {
  const lines = [];
  for (const word of text.split(" ")) {
    if (lines.length && widthOf(`${lines.at(-1)} ${word}`, 12) <= width) lines.push(`${lines.pop()} ${word}`);
    else lines.push(word);
  }
  return lines;
}

async function asPng({ source, width, height }) {
  const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(source)}` });
  await image.decode();
  const scale = Math.min(PNG_SCALE, LONGEST_PNG_SIDE / Math.max(width, height));
  const sheet = new OffscreenCanvas(Math.round(width * scale), Math.round(height * scale));
  sheet.getContext("2d").drawImage(image, 0, 0, sheet.width, sheet.height);
  return sheet.convertToBlob();
}

function offerDownloads(currentFigure) {
  const files = {
    svg: ["graph.svg", () => new Blob([currentFigure().source], { type: "image/svg+xml" })],
    png: ["graph.png", () => asPng(currentFigure())],
    csv: ["edges.csv", () => unpacked("csv").blob()],
    json: ["result.json", () => unpacked("json").blob()],
    txt: ["methods.txt", () => new Blob([`${byId("methods").textContent}\n`], { type: "text/plain" })],
  };
  for (const button of document.querySelectorAll("[data-save]")) {
    const [name, make] = files[button.dataset.save];
    button.onclick = async () => save(await make(), name);
  }
}
