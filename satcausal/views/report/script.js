// Filters, the table of edges and the evidence panel. Users' text enters the page as text nodes only.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("payload").textContent);
const names = data.variables;
const MOST_DRAWN = 3000, MOST_AROUND = 150, ROWS_AT_ONCE = 200, CROWDED = 150;
const keyOf = (a, b) => `${Math.min(a, b)},${Math.max(a, b)}`;
const edges = data.edges.map(([a, b, number]) => {
  const [group, marks, strokes, wording, backing, claims] = data.shapes[number];
  return { a, b, group, marks, strokes, wording, backing, claims, key: keyOf(a, b) };
});
const canvas = new Canvas(byId("graph"));
const boxes = [...document.getElementsByName("group")];
let centre = null, rows = ROWS_AT_ONCE;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const filled = (wording, edge) => wording.replace(/\{([ab])\}/g, (_, end) => names[edge[end]]);
const written = (edge) => `${names[edge.a]} ${edge.marks} ${names[edge.b]}`;
const counted = (number) => number.toLocaleString("en");
const bullets = (items) => element("ul", {}, ...items.map((item) => element("li", {}, item)));

// As in selection.py: without the weaker evidence a settled claim is open again, and so is a mark that rested on it.
function weakened(edge, least) {
  if (!least) return edge;
  const [any, forth, back, hidden] = edge.claims.map(([status, support]) => (status && !(support >= least) ? "possible" : status));
  const group = edge.group === "present" ? any : edge.group;
  if (!forth) return { ...edge, group };
  const mark = (away, towards, head) => (away === "absent" ? head : towards === "absent" && hidden === "absent" ? "-" : "o");
  const marks = `${mark(forth, back, "<")}-${mark(back, forth, ">")}`;
  const parts = ["-->", "<--", "<->"].filter((_, place) => [forth, back, hidden][place] === "present");
  return { ...edge, group, marks, strokes: parts.length > 1 ? parts : [marks] };
}

function chosenEdges() {
  const groups = new Set(boxes.filter((box) => box.checked).map((box) => box.value));
  const least = Number(byId("support").value);
  return edges.map((edge) => weakened(edge, least)).filter((edge) => groups.has(edge.group));
}

// Rings of variables round the centre, reached by the firmest edges first.
function neighbourhood(chosen) {
  const rings = [[centre]], near = new Set([centre]);
  let cut = false;
  while (rings.length <= Number(byId("reach").value)) {
    const inner = new Map(rings.at(-1).map((node) => [node, []]));
    for (const { a, b } of chosen) {
      for (const [from, to] of [[a, b], [b, a]]) {
        if (!inner.has(from) || near.has(to)) continue;
        if (near.size >= MOST_AROUND) cut = true;
        else near.add(to) && inner.get(from).push(to);
      }
    }
    rings.push([...inner.values()].flat());
  }
  const places = new Map(), room = 2 * Math.max(...[...near].map((node) => halfWidth(names[node]))) + 24;
  let radius = 0;
  rings.forEach((ring, depth) => {
    if (depth) radius = Math.max(radius + room + 90, (ring.length * room) / (2 * Math.PI));
    ring.forEach((node, place) => {
      const angle = (2 * Math.PI * (place + 0.5)) / ring.length;
      places.set(node, [radius * Math.cos(angle), radius * Math.sin(angle)]);
    });
  });
  return { places, cut };
}

function refresh() {
  let chosen = chosenEdges(), places = new Map(data.places.entries()), scope = "";
  if (centre !== null) {
    const around = neighbourhood(chosen);
    places = around.places;
    chosen = chosen.filter(({ a, b }) => (places.has(a) && places.has(b)) || a === centre || b === centre);
    scope = ` around ${names[centre]}${around.cut ? `; only the ${MOST_AROUND} nearest variables are drawn` : ""}`;
  }
  const drawn = chosen.filter(({ a, b }) => places.has(a) && places.has(b)).slice(0, MOST_DRAWN);
  const nodes = new Map([...places].map(([node, [x, y]]) => {
    const classes = `${node === centre ? "picked" : ""} ${data.hidden.includes(node) ? "unseen" : ""}`;
    return [node, { x, y, label: names[node], classes, onclick: () => focusOn(node) }];
  }));
  canvas.draw(nodes, drawn.reverse().map((edge) => (
    { ...edge, classes: edge.group, title: written(edge), onclick: () => showPair(edge.a, edge.b) }
  )));
  const cut = drawn.length < chosen.length ? ` The ${counted(drawn.length)} firmest are drawn; the table has all.` : "";
  byId("showing").textContent = `Showing ${counted(chosen.length)} of ${counted(edges.length)} edges${scope}.${cut}`;
  rows = ROWS_AT_ONCE;
  fillTable(chosen);
}

function fillTable(chosen) {
  byId("edges").tBodies[0].replaceChildren(...chosen.slice(0, rows).map((edge) => {
    const onclick = () => showPair(edge.a, edge.b) || byId("evidence").scrollIntoView({ block: "nearest" });
    const cells = [element("code", {}, written(edge)), edge.group.replace("unmeasured", "possible"), edge.claims[0][2], edge.backing];
    const onkeydown = (event) => event.key === "Enter" && onclick();
    return element("tr", { tabIndex: 0, onclick, onkeydown }, ...cells.map((cell) => element("td", {}, cell)));
  }));
  byId("more").hidden = chosen.length <= rows;
  byId("more").onclick = () => (rows += 5 * ROWS_AT_ONCE) && fillTable(chosen);
}

function showPair(a, b) {
  const key = keyOf(a, b), edge = edges.find((candidate) => candidate.key === key);
  for (const drawn of document.querySelectorAll("#graph .edge")) drawn.classList.toggle("picked", drawn.dataset.pair === key);
  const verdict = edge ? aboutEdge(edge) : [
    element("h3", {}, `${names[a]} and ${names[b]}`),
    element("p", {}, data.saysAbsent ? "Absent: the pair has no edge." : "This report shows no edge for the pair, but does not rule one out."),
  ];
  const items = (data.about[key] ?? []).map((number) => aboutFinding(...data.findings[number]));
  const none = edge || data.withAbsent ? "The result holds no further finding about this pair."
    : "A report of this size leaves out the findings about absent pairs; `satcausal explain` gives them.";
  const findings = items.length ? element("ul", {}, ...items) : element("p", { className: "quiet" }, none);
  byId("evidence").replaceChildren(...verdict, element("h4", {}, "Findings about this pair"), findings);
  byId("evidence").scrollTop = 0;
}

function aboutEdge(edge) {
  const parts = [element("h3", {}, element("code", {}, written(edge)))];
  const meaning = `${edge.group === "present" ? "In words" : "If the edge exists"}: ${filled(edge.wording, edge)}.`;
  if (data.statuses) parts.push(element("p", {}, element("b", {}, data.titles[edge.group][0]), `: ${data.titles[edge.group][1]}.`));
  parts.push(element("p", {}, meaning, edge.backing && ` In the data: ${edge.backing}.`));
  const claims = edge.claims.flatMap(([status, , support], place) => {
    const cells = [filled(data.claims[place], edge), status, support && `support ${support}`];
    return status ? [element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))] : [];
  });
  return data.summary ? [...parts, element("table", {}, ...claims)] : parts;
}

function aboutFinding(words, against) {
  if (!against) return element("li", {}, words);
  const reasons = element("details", {}, element("summary", {}, "It cannot hold together with"), bullets(against));
  return element("li", { className: "dropped" }, element("b", {}, "Dropped. "), words, against.length ? reasons : "");
}

function focusOn(node) {
  centre = node;
  byId("search").value = node === null ? "" : names[node];
  refresh();
  const hint = element("p", { className: "quiet" }, "Click an edge for its evidence, or a variable for its neighbourhood. "
    + "Drag to move; zoom with the buttons, or Ctrl and the wheel.");
  if (node === null) return byId("evidence").replaceChildren(hint);
  const others = names.flatMap((name, other) => (other === node ? [] : [new Option(name, other)]));
  const partner = element("select", { id: "partner", onchange: () => showPair(node, Number(partner.value)) }, new Option("choose", ""), ...others);
  byId("evidence").replaceChildren(element("h3", {}, names[node]), hint, element("label", {}, "Or look up its pair with ", partner));
}

// A whole name is taken while typing; on Enter, the first name that holds the text will do.
function search(loosely) {
  const typed = byId("search").value, lower = typed.trim().toLowerCase();
  if (!lower) return focusOn(null);
  const tests = [(name) => name === typed, (name) => name.toLowerCase() === lower, (name) => name.toLowerCase().includes(lower)];
  const found = tests.slice(0, loosely ? 3 : 1).map((test) => names.findIndex(test)).find((place) => place >= 0);
  if (found !== undefined) focusOn(found);
  else if (loosely) byId("showing").textContent = `No variable's name holds "${typed}".`;
}

byId("names").append(...names.map((name) => new Option("", name)));
byId("search").oninput = () => search(false);
byId("filters").onsubmit = (event) => event.preventDefault() || search(true);
byId("whole").onclick = () => focusOn(null);
byId("closer").onclick = () => canvas.zoom(0.6);
byId("farther").onclick = () => canvas.zoom(1 / 0.6);
byId("reach").onchange = refresh;

// Pairs never measured together can outnumber all the others, and would bury them.
function tickGroups() {
  const crowded = edges.length > CROWDED, firmOnly = Number(byId("support").value) > 0;
  for (const box of boxes) box.checked = box.value === "present" || !(firmOnly || (crowded && box.value === "unmeasured") || box.value === "unexcluded");
}
for (const box of boxes) box.onchange = refresh;
byId("support").onchange = () => tickGroups() || refresh();

for (const sample of document.querySelectorAll(".legend svg")) {
  const group = shape(sample, "g", { class: `edge ${sample.dataset.group}` });
  drawStroke(group, { x: 4, y: 8 }, { x: 32, y: 8 }, { x: 60, y: 8 }, sample.dataset.marks);
}
tickGroups();
focusOn(null);
