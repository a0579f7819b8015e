// The result, and what all parts share. Users' text enters the page as text nodes only.

const byId = (id) => document.getElementById(id);
const bytesOf = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
const unpacked = (name) => new Response(
  new Blob([bytesOf(byId(`packed-${name}`).textContent)]).stream().pipeThrough(new DecompressionStream("gzip")),
);
const data = await unpacked("payload").json();
const names = data.variables;
const LIKELY = 0.9, UNLIKELY = 0.1;

const keyOf = (a, b) => `${Math.min(a, b)},${Math.max(a, b)}`;
const edgesOf = (listed) => listed.map(([a, b, shape]) => {
  const key = keyOf(a, b);
  return { a, b, key, effect: data.effects[key], ...data.shapes[shape] };
});
const edges = edgesOf(data.edges);
const edgeAt = new Map(edges.map((edge) => [edge.key, edge]));
const inBest = new Set(data.best.map(([a, b]) => keyOf(a, b)));

function matrix(packed) {
  const codes = packed && bytesOf(packed.codes);
  return (a, b) => packed?.words[codes[a * names.length + b]];
}
const [statusOf, probabilityOf, largestOf] = [data.status, data.probability, data.largest].map(matrix);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

function shape(parent, tag, attributes = {}, text = "") {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  parent?.append(made);
  return made;
}

const filled = (wording, edge) => wording.replace(/\{([ab])\}/g, (_, end) => names[edge[end]]);
const written = (edge) => `${names[edge.a]} ${edge.marks} ${names[edge.b]}`;
const counted = (number) => number.toLocaleString("en");
const plainly = (value) => value.toFixed(2).replace("-0.00", "0.00").replace("-", "−");
const signed = (value) => (value >= 0.005 ? "+" : "") + plainly(value);
const TURNS = { peak: "∩ ", trough: "∪ " };
const sizeOf = (effect) => (effect.sign === "none" ? effect.size.toFixed(2) : (TURNS[effect.sign] ?? "") + signed(effect.size));
const intervalOf = (low, high) => `(${plainly(low)} to ${plainly(high)})`;
const strengthOf = (edge) => Math.abs(edge.effect?.size ?? 0);
const hasTwoSigns = (edge) => ["mixed", "peak", "trough"].includes(edge.effect?.sign);
const isFirm = (edge) => (data.fitted ? edge.chance >= LIKELY : edge.group === "present");
const pairLink = (a, b, ...children) => element(
  "a", { className: "pair", href: `#${new URLSearchParams({ a: names[a], b: names[b] })}` }, ...children,
);
