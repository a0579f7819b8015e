// Draws nodes and marked edges. All looks are attributes, so that a copy of the SVG stands alone. The browser's own
// scrolling moves the picture, which makes touch and the keyboard work, and hands over to the page at the borders.

const INK = "#1c2430", FONT = "Helvetica, Arial, sans-serif", FONT_SIZE = 14, HALF_HEIGHT = 13, MARGIN = 22;
const LEAST_SCALE = 11 / FONT_SIZE, LEGIBLE_SCALE = 8 / FONT_SIZE, MOST_FITTED_SCALE = 1.3, MOST_SCALE = 4;
const MOST_CHECKS = 40000, LEAST_BARE = 60;
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `${FONT_SIZE}px ${FONT}` });
const widthOf = (text, size = FONT_SIZE) => (ruler.measureText(text).width * size) / FONT_SIZE;
const halfWidth = (label) => widthOf(label) / 2 + 9;

// Where the line from a node's centre towards a point leaves its box.
function border(node, towards) {
  const dx = towards.x - node.x, dy = towards.y - node.y;
  const part = Math.min((node.half + 2) / Math.abs(dx), (HALF_HEIGHT + 2) / Math.abs(dy), 1);
  return { x: node.x + dx * part, y: node.y + dy * part };
}

const controlPoint = (a, b, bend) => ({ x: (a.x + b.x) / 2 - (b.y - a.y) * bend, y: (a.y + b.y) / 2 + (b.x - a.x) * bend });

function along([from, via, to], t) {
  const at = (k) => (1 - t) ** 2 * from[k] + 2 * t * (1 - t) * via[k] + t * t * to[k];
  return { x: at("x"), y: at("y") };
}

// The least bend that keeps an edge from seeming to end at a third node.
function clearBend(a, b, nodes) {
  let best = { hits: Infinity };
  for (const bend of [0, ...[0.05, 0.1, 0.15, 0.2, 0.26, 0.32, 0.39, 0.47, 0.56].flatMap((size) => [size, -size])]) {
    const curve = [a, controlPoint(a, b, bend), b];
    let hits = 0;
    for (let t = 0.04; t < 1; t += 0.02) {
      const { x, y } = along(curve, t);
      hits += nodes.some((n) => n !== a && n !== b && Math.abs(n.x - x) < n.half + 6 && Math.abs(n.y - y) < HALF_HEIGHT + 6);
    }
    if (hits < best.hits) best = { hits, bend };
    if (!hits) break;
  }
  return best.bend;
}

function drawStroke(group, [from, via, to], marks, { colour = INK, width = 1.5, dash = "none" } = {}) {
  const head = 7 + 1.4 * width;
  // A wide line must stop inside its arrowhead, or it would blunt the tip.
  const [start, end] = [[from, marks[0]], [to, marks[2]]].map(([tip, mark]) => {
    const part = mark === "-" ? 0 : (0.8 * (mark === "o" ? 8 : head)) / (Math.hypot(via.x - tip.x, via.y - tip.y) || 1);
    return `${(tip.x + (via.x - tip.x) * part).toFixed(1)} ${(tip.y + (via.y - tip.y) * part).toFixed(1)}`;
  });
  const d = `M${start}Q${via.x.toFixed(1)} ${via.y.toFixed(1)} ${end}`;
  shape(group, "path", { class: "target", d, fill: "none", stroke: "none", "stroke-width": 12, "pointer-events": "stroke" });
  shape(group, "path", { class: "line", d, fill: "none", stroke: colour, "stroke-width": width, "stroke-dasharray": dash });
  for (const [tip, mark] of [[from, marks[0]], [to, marks[2]]]) {
    const transform = `translate(${tip.x} ${tip.y}) rotate(${(Math.atan2(via.y - tip.y, via.x - tip.x) * 180) / Math.PI})`;
    if (mark === "o") shape(group, "circle", { cx: 4, r: 3.6, fill: "white", stroke: colour, "stroke-width": 1.4, transform });
    else if (mark !== "-") shape(group, "path", { d: `M0 0L${head} ${0.42 * head}V${-0.42 * head}Z`, fill: colour, transform });
  }
}

class Canvas {
  constructor(viewport, svg) {
    Object.assign(this, { viewport, svg, scale: 1, box: [0, 0, 1, 1] });
    let travelled = 0, span;
    viewport.addEventListener("pointerdown", () => (travelled = 0));
    viewport.addEventListener("pointermove", (event) => {
      if (event.pointerType !== "mouse" || !event.buttons || !svg.contains(event.target)) return;
      travelled += Math.hypot(event.movementX, event.movementY);
      viewport.scrollBy(-event.movementX, -event.movementY);
    });
    // The end of a drag is no click on what lies under the pointer.
    viewport.addEventListener("click", (event) => travelled > 5 && event.stopPropagation(), true);
    viewport.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-Math.max(-20, Math.min(20, event.deltaY)) / 100), event);
    }, { passive: false });
    const pinch = (event) => {
      if (event.touches.length !== 2) return;
      if (event.cancelable) event.preventDefault();
      const [p, q] = event.touches, now = Math.hypot(p.clientX - q.clientX, p.clientY - q.clientY);
      if (event.type === "touchmove") this.zoom(now / span, { clientX: (p.clientX + q.clientX) / 2, clientY: (p.clientY + q.clientY) / 2 });
      span = now;
    };
    for (const type of ["touchstart", "touchmove"]) viewport.addEventListener(type, pinch, { passive: false });
  }

  get fitting() {
    return Math.min((this.viewport.offsetWidth - 4) / this.box[2], (this.viewport.offsetHeight - 4) / this.box[3], MOST_FITTED_SCALE);
  }

  resize(scale) {
    this.scale = Math.min(MOST_SCALE, Math.max(scale, Math.min(this.fitting, LEAST_SCALE)));
    this.svg.setAttribute("width", this.box[2] * this.scale);
    this.svg.setAttribute("height", this.box[3] * this.scale);
    this.svg.classList.toggle("far", this.scale < LEGIBLE_SCALE);
  }

  // As much as fits with labels that can be read.
  reset() {
    this.resize(Math.max(this.fitting, LEAST_SCALE));
    this.centre(this.nodes);
  }

  centre(nodes) {
    const [x, y] = ["x", "y"].map((k) => nodes.reduce((sum, node) => sum + node[k], 0) / nodes.length);
    const { clientWidth, clientHeight } = this.viewport;
    this.viewport.scrollTo((x - this.box[0]) * this.scale - clientWidth / 2, (y - this.box[1]) * this.scale - clientHeight / 2);
  }

  zoom(factor, fixed) {
    const frame = this.viewport.getBoundingClientRect(), before = this.svg.getBoundingClientRect();
    const x = fixed?.clientX ?? frame.x + frame.width / 2, y = fixed?.clientY ?? frame.y + frame.height / 2;
    this.resize(this.scale * factor);
    const after = this.svg.getBoundingClientRect(), grown = after.width / before.width;
    this.viewport.scrollBy(after.x + (x - before.x) * grown - x, after.y + (y - before.y) * grown - y);
  }

  // nodes: a Map to {x, y, label, picked, unseen, dim, onclick}. bands: {label, nodes}.
  // links, the weightiest first: {a, b, key, strokes, look, label, title, picked, lit, dim, onclick}.
  draw(nodes, links, bands) {
    const all = (this.nodes = [...nodes.values()]), [under, lines, labels, boxes] = [0, 1, 2, 3].map(() => shape(null, "g"));
    this.svg.replaceChildren(under, lines, labels, boxes);
    this.svg.setAttribute("font-family", FONT);
    for (const node of all) {
      node.half = halfWidth(node.label);
      const group = shape(boxes, "g", { class: "node", transform: `translate(${node.x} ${node.y})` });
      shape(group, "rect", {
        x: -node.half, y: -HALF_HEIGHT, width: 2 * node.half, height: 2 * HALF_HEIGHT, rx: 6, fill: node.picked ? "#fde68a" : "white",
        stroke: node.dim ? "#c3cad2" : INK, "stroke-width": node.picked ? 2 : 1, "stroke-dasharray": node.unseen ? "4 3" : "none",
      });
      shape(group, "text", { y: 5, "font-size": FONT_SIZE, "text-anchor": "middle", fill: node.dim ? "#66717e" : INK }, node.label);
      group.onclick = node.onclick;
    }
    const taken = all.map(({ x, y, half }) => ({ x, y, half: half + 3, up: HALF_HEIGHT + 3 }));
    for (const link of links) {
      const a = nodes.get(link.a), b = nodes.get(link.b), opacity = link.dim ? 0.1 : link.lit ? 1 : link.look.opacity;
      const group = shape(null, "g", { class: `edge${link.lit ? " lit" : ""}`, "data-pair": link.key, opacity });
      lines.prepend(group);
      const bend = all.length * links.length <= MOST_CHECKS ? clearBend(a, b, all) : 0;
      const curves = link.strokes.map((marks, place) => {
        const via = controlPoint(a, b, bend + 0.3 * (place - (link.strokes.length - 1) / 2));
        const curve = [border(a, via), via, border(b, via)];
        if (link.picked) drawStroke(shape(under, "g"), curve, "---", { colour: "#fde68a", width: link.look.width + 8 });
        drawStroke(group, curve, marks, link.look);
        return curve;
      });
      shape(group, "title", {}, link.title);
      group.onclick = link.onclick;
      if (link.label) this.label(labels, link, curves[0], taken);
    }
    this.frame(under, bands);
  }

  // At the first place on its line where it covers no node and no other label. A short line has it alongside.
  label(parent, link, curve, taken) {
    const half = widthOf(link.label, 12) / 2 + 2, up = 7;
    const isFree = (p) => taken.every((t) => Math.abs(t.x - p.x) > t.half + half || Math.abs(t.y - p.y) > t.up + up);
    const dx = curve[2].x - curve[0].x, dy = curve[2].y - curve[0].y, length = Math.hypot(dx, dy);
    const covered = 2 * length * Math.min(half / Math.abs(dx), up / Math.abs(dy));
    const middle = along(curve, 0.5), away = (half * Math.abs(dy) + up * Math.abs(dx)) / length + link.look.width / 2 + 2;
    const beside = [1, -1].map((side) => ({ x: middle.x + (side * away * dy) / length, y: middle.y - (side * away * dx) / length }));
    const place = (length - covered < LEAST_BARE ? beside : [0.5, 0.4, 0.6, 0.3, 0.7].map((t) => along(curve, t))).find(isFree);
    if (!place) return;
    taken.push({ ...place, half, up });
    const group = shape(parent, "g", { class: "label", transform: `translate(${place.x} ${place.y})` });
    shape(group, "rect", { x: -half, y: -up, width: 2 * half, height: 2 * up, rx: 3, fill: "white", opacity: 0.92 });
    shape(group, "text", { y: 4, "font-size": 12, "text-anchor": "middle", fill: link.look.text }, link.label);
    group.onclick = link.onclick;
  }

  frame(under, bands) {
    const { x, y, width, height } = this.svg.getBBox(), gutter = bands.length ? 24 : 0;
    this.box = [x - MARGIN - gutter, y - MARGIN, width + 2 * MARGIN + gutter, height + 2 * MARGIN];
    this.svg.setAttribute("viewBox", this.box.join(" "));
    for (const { label, nodes } of bands) {
      const heights = nodes.map((node) => node.y), top = Math.min(...heights) - 26, bottom = Math.max(...heights) + 26;
      under.prepend(
        shape(null, "rect", { class: "tier", x: this.box[0] + 4, y: top, width: this.box[2] - 8, height: bottom - top, rx: 6, fill: "#f1f4f7" }),
        shape(null, "text", {
          transform: `translate(${this.box[0] + 20} ${(top + bottom) / 2}) rotate(-90)`, "font-size": 12, "text-anchor": "middle", fill: "#535e6b",
        }, label),
      );
    }
    this.resize(this.scale);
  }
}
