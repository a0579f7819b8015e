// The view lives in the address. Every control writes it there, and one function shows it in graph, table and panel.

const MOST_DRAWN = 4000, MOST_AROUND = 150, ROWS_AT_ONCE = 200, CROWDED = 150, MOST_KEPT_IN_PLACE = 30, MOST_NUMBERED = 24;
const canvas = new Canvas(byId("viewport"), byId("graph"));
const boxes = [...document.getElementsByName("group")];
let current = {};

function readView() {
  const stated = new URLSearchParams(location.hash.slice(1));
  const node = (key) => (names.includes(stated.get(key)) ? names.indexOf(stated.get(key)) : null);
  const least = parseFloat(stated.get("least")), support = stated.get("support");
  // Pairs never measured together can outnumber all the others, and would bury them.
  const usual = boxes.map((box) => box.value).filter((group) => group !== "unmeasured" || edges.length <= CROWDED);
  return {
    a: node("a"), b: node("b"), around: node("around"), reach: stated.get("reach") === "2" ? 2 : 1,
    least: data.fitted && least >= 0 && least <= 1 ? least : null,
    size: [...(byId("size")?.options ?? [])].some((option) => option.value === stated.get("size")) ? stated.get("size") : "",
    support: Object.hasOwn(data.supported, support) ? support : "",
    groups: stated.has("groups") ? stated.get("groups").split(",").filter((group) => usual.includes(group) || group === "unmeasured") : usual,
    fills: stated.has("fill"),
  };
}

function change(changes, { replace = false } = {}) {
  const stated = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) value === null ? stated.delete(key) : stated.set(key, value);
  if (`#${stated}` !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", `#${stated}`);
  show();
}

// The edges that pass the filter, and the words for it.
function filtered({ least, support, groups }) {
  if (data.fitted && least === null) return [edges.filter((edge) => inBest.has(edge.key)), "those of the best graph"];
  if (data.fitted) return [edges.filter((edge) => edge.chance >= least), `probability ${least} or more`];
  if (support) return [edgesOf(data.supported[support]), `support ${support}, with weaker marks left open`];
  if (!boxes.length) return [edges, "all"];
  const words = groups.map((group) => data.titles[group][0].toLowerCase()).join(", ") || "none";
  return [edges.filter((edge) => groups.includes(edge.group === "weak" ? "present" : edge.group)), words];
}

// Rings of variables round the centre, reached by the firmest edges first.
function neighbourhood(chosen, centre, reach) {
  const rings = [[centre]], near = new Set([centre]);
  while (rings.length <= reach) {
    const inner = new Map(rings.at(-1).map((node) => [node, []]));
    for (const { a, b } of chosen) {
      for (const [from, to] of [[a, b], [b, a]]) {
        if (inner.has(from) && !near.has(to) && near.size < MOST_AROUND) near.add(to) && inner.get(from).push(to);
      }
    }
    rings.push([...inner.values()].flat());
  }
  if (names.length <= MOST_KEPT_IN_PLACE) return new Map([...near].map((node) => [node, data.places[node]]));
  const places = new Map(), room = 2 * Math.max(...[...near].map((node) => halfWidth(names[node]))) + 24;
  let radius = 0;
  rings.forEach((ring, depth) => {
    if (depth) radius = Math.max(radius + room + 60, (ring.length * room) / (2 * Math.PI));
    ring.forEach((node, place) => {
      const angle = (2 * Math.PI * (place + 0.5)) / ring.length;
      places.set(node, [radius * Math.cos(angle), radius * Math.sin(angle)]);
    });
  });
  return places;
}

// The variables of the paths in rows, by the most steps that lead to each.
function alongPaths(paths) {
  const depth = new Map(), last = paths[0].nodes.at(-1);
  for (const { nodes } of paths) nodes.forEach((node, step) => depth.set(node, Math.max(depth.get(node) ?? 0, step)));
  depth.set(last, Math.max(...paths.map(({ nodes }) => nodes.length)) - 1);
  const room = 2 * Math.max(...[...depth.keys()].map((node) => halfWidth(names[node]))) + 70;
  return new Map([...depth].map(([node, step]) => {
    const row = [...depth.keys()].filter((other) => depth.get(other) === step);
    return [node, [room * (row.indexOf(node) - (row.length - 1) / 2), 90 * step]];
  }));
}

function show() {
  const before = current, view = readView(), { a, b, around } = view, isAsked = a !== null && b !== null && a !== b;
  let [shown, filter] = filtered(view), places = new Map(data.places.entries());
  if (view.size) {
    shown = shown.filter((edge) => Number(strengthOf(edge).toFixed(2)) >= Number(view.size) || hasTwoSigns(edge));
    filter += `; size ${view.size} or more`;
  }
  if (around !== null) {
    places = neighbourhood(shown, around, view.reach);
    shown = shown.filter((edge) => places.has(edge.a) && places.has(edge.b));
    filter += `; within ${view.reach} step${view.reach > 1 ? "s" : ""} of ${names[around]}`;
    if (places.size >= MOST_AROUND) filter += `, up to ${MOST_AROUND} variables`;
  }
  const paths = isAsked ? pathsBetween(a, b, shown) : [];
  // In a large graph a path of several steps runs far off the screen.
  const isFocused = names.length > CROWDED && around === null && paths.length > 0 && paths[0].edges.length > 1;
  if (isFocused) {
    const onPaths = new Set(paths.flatMap((path) => path.edges));
    [places, shown] = [alongPaths(paths), shown.filter((edge) => onPaths.has(edge))];
    filter += `; on the main paths from ${names[a]} to ${names[b]}`;
  }
  const caption = `Showing ${counted(shown.length)} of ${counted(edges.length)} edges: ${[filter, ...data.filter].join("; ")}.`;
  const cut = shown.length > MOST_DRAWN ? ` The ${counted(MOST_DRAWN)} firmest are drawn; the table has all.` : "";
  const lit = paths.length && !isFocused ? ` Lit: the main paths from ${names[a]} to ${names[b]}.` : "";
  current = { ...view, shown, key: keyTo(shown), caption: caption + cut + lit, pair: isAsked ? `${a},${b}` : "", focus: isFocused && `${a},${b}` };

  showControls(view);
  byId("showing").textContent = current.caption;
  byId("listing").textContent = `${caption} ${codingOf(shown)}`;
  byId("key").replaceChildren(...current.key.map(([words, look, marks]) => (
    element("span", {}, look && drawSample(shape(null, "svg", { "aria-hidden": true }), look, marks, 30), words)
  )));
  showPanel(isAsked && evidence(a, b, shown.find((edge) => edge.key === keyOf(a, b)), paths), before.pair !== current.pair);
  const nodes = showGraph(places, shown.slice(0, MOST_DRAWN), isAsked ? [a, b] : null, paths);
  if (["around", "reach", "fills", "focus"].some((part) => before[part] !== view[part])) canvas.reset();
  if (isAsked && before.pair !== current.pair && nodes.has(a) && nodes.has(b)) canvas.centre([nodes.get(a), nodes.get(b)]);
  if (before.caption?.split(" Lit:")[0] !== caption + cut) showTable(ROWS_AT_ONCE);
}

function showControls({ a, b, around, reach, least, size, support, groups, fills }) {
  byId("cause").value = a ?? "";
  byId("outcome").value = b ?? "";
  byId("reach").value = reach;
  if (around !== null || document.activeElement !== byId("search")) byId("search").value = names[around] ?? "";
  if (data.fitted) {
    byId("least").value = least ?? 0.5;
    byId("least-value").value = least?.toFixed(2) ?? "";
    byId("best").ariaPressed = least === null;
  }
  for (const [id, value] of Object.entries({ size, support })) if (byId(id)) byId(id).value = value;
  for (const box of boxes) [box.checked, box.disabled] = [support ? box.value === "present" : groups.includes(box.value), Boolean(support)];
  document.body.classList.toggle("fills", fills);
  byId("fill").ariaPressed = fills;
}

function showPanel(parts, isNew) {
  byId("found").hidden = Boolean(parts);
  byId("close").hidden = !parts;
  document.body.classList.toggle("asked", Boolean(parts));
  byId("headlines").replaceChildren(...headlines(current.shown));
  byId("evidence").replaceChildren(...(parts || []));
  if (isNew) byId("side").scrollTop = 0;
  // On a phone the panel covers the lower half of the screen.
  if (isNew && getComputedStyle(byId("side")).position === "fixed") byId("explore").scrollIntoView();
}

function showGraph(places, drawn, pair, paths) {
  const litEdges = new Set(paths.flatMap((path) => path.edges)), litNodes = new Set([...(pair ?? []), ...paths.flatMap((path) => path.nodes)]);
  const nodes = new Map([...places].map(([node, [x, y]]) => [node, {
    x, y, label: names[node], unseen: data.hidden.includes(node), dim: pair && !litNodes.has(node),
    picked: pair ? pair.includes(node) : node === current.around,
    onclick: () => change({ around: node === current.around ? null : names[node] }),
  }]));
  // In a crowd, only the largest effects carry numbers.
  let numbered = 0;
  const links = drawn.toSorted((one, other) => weightOf(other) - weightOf(one)).map((edge) => {
    const picked = pair && edge.key === keyOf(...pair), lit = picked || litEdges.has(edge);
    return {
      ...edge, picked, lit, dim: pair && !lit, look: lookOf(edge), title: written(edge),
      label: picked || ((lit || !pair) && numbered++ < MOST_NUMBERED) ? labelOf(edge) : "",
      onclick: () => change({ a: names[edge.a], b: names[edge.b] }),
    };
  });
  const keepsTiers = (current.around === null && !current.focus) || names.length <= MOST_KEPT_IN_PLACE;
  const bands = (keepsTiers ? data.tiers : []).map((tier, place) => ({
    label: place < data.tiers.length - 1 ? `Tier ${place + 1}` : "No tier", nodes: tier.filter((node) => nodes.has(node)).map((node) => nodes.get(node)),
  }));
  canvas.draw(nodes, links.sort((one, other) => Boolean(other.lit) - Boolean(one.lit)), bands.filter((band) => band.nodes.length));
  return nodes;
}

// A column that would be empty is left out.
const COLUMNS = Object.entries({
  Edge: (edge) => pairLink(edge.a, edge.b, element("code", {}, written(edge))),
  Probability: (edge) => edge.claims[0][1],
  "This way": (edge) => edge.claims[1][1],
  Back: (edge) => edge.claims[2][1],
  "Hidden cause": (edge) => edge.claims[3][1],
  "Size (95%)": ({ effect }) => effect && `${sizeOf(effect)} ${intervalOf(effect.low, effect.high)}`,
  Status: (edge) => (data.statuses || edge.group === "weak") && data.titles[edge.group][0].toLowerCase(),
  Support: (edge) => edge.claims[0][2],
  "In the data": (edge) => edge.backing,
}).filter(([, cell], place) => !place || edges.some(cell));

function showTable(most) {
  const { shown } = current;
  byId("edges").tHead.replaceChildren(row("th", COLUMNS.map(([title]) => title)));
  byId("edges").tBodies[0].replaceChildren(...shown.slice(0, most).map((edge) => row("td", COLUMNS.map(([, cell]) => cell(edge)))));
  byId("more").hidden = shown.length <= most;
  byId("more").onclick = () => showTable(most + 5 * ROWS_AT_ONCE);
}

// A whole name is taken while typing; on Enter, the first name that holds the text will do.
function search(loosely) {
  const typed = byId("search").value, lower = typed.trim().toLowerCase();
  if (!lower) return change({ around: null });
  const tests = [(name) => name === typed, (name) => name.toLowerCase() === lower, (name) => name.toLowerCase().includes(lower)];
  const found = tests.slice(0, loosely ? 3 : 1).map((test) => names.find(test)).find((name) => name !== undefined);
  if (found !== undefined) change({ around: found });
  else if (loosely) byId("showing").textContent = `No variable's name holds "${typed}".`;
}

// Links must not wipe the view from the address.
function follow(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isPair = link.classList.contains("pair"), target = byId(isPair ? "side" : link.hash.slice(1));
  change(isPair ? Object.fromEntries(new URLSearchParams(link.hash.slice(1))) : { fill: null });
  if (!isPair) target.tabIndex = -1;
  target.focus({ preventScroll: true });
  (isPair ? byId("explore") : target).scrollIntoView({ block: isPair ? "nearest" : "start" });
}

for (const [id, key] of [["cause", "a"], ["outcome", "b"]]) {
  byId(id).append(new Option("choose", ""), ...names.map((name, node) => new Option(name, node)));
  byId(id).onchange = () => change({ [key]: names[byId(id).value] ?? null });
}
byId("names").append(...names.map((name) => new Option("", name)));
byId("search").oninput = () => search(false);
byId("controls").onsubmit = (event) => event.preventDefault();
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") search(true);
};
byId("reach").onchange = () => change({ reach: byId("reach").value });
if (data.fitted) {
  let isSliding = false; // one drag is one step back
  byId("least").oninput = () => {
    change({ least: byId("least").value }, { replace: isSliding });
    isSliding = true;
  };
  byId("least").onchange = () => (isSliding = false);
  byId("best").onclick = () => change({ least: null });
}
for (const id of ["size", "support"]) byId(id)?.addEventListener("change", () => change({ [id]: byId(id).value || null }));
for (const box of boxes) box.onchange = () => change({ groups: boxes.filter((one) => one.checked).map((one) => one.value).join(",") });
byId("close").onclick = () => {
  change({ a: null, b: null });
  byId("cause").focus({ preventScroll: true });
};
byId("closer").onclick = () => canvas.zoom(1.4);
byId("farther").onclick = () => canvas.zoom(1 / 1.4);
byId("fit").onclick = () => canvas.resize(canvas.fitting);
byId("fill").onclick = () => change({ fill: current.fills ? null : 1 });
addEventListener("keydown", (event) => {
  if (event.key === "Escape") change(current.pair ? { a: null, b: null } : { fill: null });
});
addEventListener("click", follow);
addEventListener("popstate", show);
addEventListener("beforeprint", () => showTable(Infinity));
addEventListener("afterprint", () => showTable(ROWS_AT_ONCE));

for (const sample of document.querySelectorAll(".legend svg")) drawSample(sample, {}, sample.dataset.marks, 56);
const cautions = [...document.querySelectorAll("main > .caution")].map((caution) => caution.textContent);
offerDownloads(() => figure(canvas, current.key, [current.caption, codingOf(current.shown), ...cautions].filter(Boolean).join(" ")));
show();
