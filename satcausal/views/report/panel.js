// The answer about a pair, and its evidence.

const PATHS_LISTED = 4, ITEMS_LISTED = 6, HEADLINES = 6;
const paragraph = (...children) => element("p", {}, ...children);
const aside = (...children) => element("p", { className: "quiet" }, ...children);
const heading = (...children) => element("h3", {}, ...children);
const row = (tag, cells) => element("tr", {}, ...cells.map((cell) => element(tag, {}, cell)));

function list(items, tag = "ul", most = ITEMS_LISTED) {
  const some = (part, start) => element(tag, { start }, ...part.map((item) => element("li", {}, item)));
  if (items.length <= most + 1) return some(items, 1);
  const rest = element("details", {}, element("summary", {}, `${counted(items.length - most)} more`), some(items.slice(most), most + 1));
  return element("div", {}, some(items.slice(0, most), 1), rest);
}

const GLOSSES = {
  present: data.summary ? "It is proved: it holds in every graph that fits the findings kept." : "The graph learned says so.",
  absent: data.summary ? "It holds in no graph that fits the findings kept." : "The graph learned has no such path, though a weak effect can be missed.",
  possible: data.fitted ? "It is neither proved nor ruled out." : "It holds in some of the graphs that fit, but not in all.",
  undecided: "The run did not settle it.",
};

function verdict(a, b) {
  const status = statusOf(a, b), text = probabilityOf(a, b), chance = parseFloat(text?.replace(/[<>]/, ""));
  if (status === "present" || status === "absent") return status === "present" ? "Yes" : data.summary ? "No" : "Not found";
  if (!status && !data.summary && !data.filter.length) return pathsBetween(a, b, edges).length ? "Perhaps" : "Not found";
  if (!text) return status ? "Open" : "Not worked out";
  return chance >= LIKELY ? "Probably" : chance < UNLIKELY ? "Probably not" : "Uncertain";
}

function answer(a, b, paths) {
  const status = statusOf(a, b), chance = probabilityOf(a, b), traced = data.traced[`${a},${b}`];
  const gloss = status ? `Status: ${status}. ${GLOSSES[status]}` : `${data.summary ? "This report had no room to ask the solver" : "This goes by the paths of the graph learned alone"}; satcausal explain gives the status.`;
  const back = `${verdict(b, a).toLowerCase()}${data.fitted ? `, ${probabilityOf(b, a)}` : ""}`;
  const parts = [
    element("h2", {}, `Does ${names[a]} cause ${names[b]}?`),
    element("p", { id: "verdict" }, element("b", {}, verdict(a, b)), chance && `, with probability ${chance}`, "."),
    paragraph(`Directly or through other variables. ${gloss}`),
    aside(pairLink(b, a, "The other way round"), `: ${back}.`),
  ];
  // Without the main path, the sum of the others would mislead.
  const isSized = ({ effect }) => effect?.cause && !(effect.sign in TURNS);
  if (traced && paths.length && (!traced[3] || paths[0].edges.every(isSized))) {
    parts.push(element("p", { id: "total" }, element("b", {}, `${traced[3] ? "Effect" : "Total effect"} ${signed(traced[0])}`),
      ` ${intervalOf(traced[1], traced[2])} standard deviations for one of ${names[a]}, if the best graph is right and its effects are straight lines.`,
      traced[3] && " Paths through an arrow without a signed size are left out; satcausal effect estimates the total."));
  } else if (data.fitted && paths.length) {
    parts.push(aside("The best graph's arrows give no total effect here. The command satcausal effect estimates one from the data."));
  }
  return parts;
}

function aboutPaths(a, b, paths) {
  if (!paths.length) return statusOf(a, b) === "absent" ? [] : [aside(`No path among the edges shown can lead from ${names[a]} to ${names[b]}.`)];
  const count = paths.length < MOST_PATHS ? counted(paths.length) : `${MOST_PATHS} or more`;
  const lines = paths.slice(0, PATHS_LISTED).map(({ nodes }) => nodes.map((node) => names[node]).join(" → "));
  const more = paths.length > PATHS_LISTED && aside(`The weightiest of ${count}. All are lit on the graph.`);
  return [heading("The main paths that it may take"), element("div", { id: "paths" }, list(lines)), more];
}

function why(title, reason) {
  if (!reason?.findings.length && !reason?.steps.length) return [];
  return [heading(title), element("div", { className: "why" }, reason.findings.length && list(reason.findings, "ol"), reason.steps.length && list(reason.steps, "ul", 12))];
}

function aboutEdge(edge, isShown) {
  const [title, gloss] = data.titles[edge.group], has = (place) => edge.claims.some((claim) => claim[place]);
  const columns = [[1, "Probability"], [0, "Status"], [2, "Support"]].filter(([place]) => has(place));
  const claims = edge.claims.map((claim, place) => row("td", [filled(data.claims[place], edge), ...columns.map(([at]) => claim[at])]));
  return [
    heading("The direct link: ", element("code", {}, written(edge))),
    !isShown && element("p", { className: "caution" }, "The current view leaves this edge out."),
    (data.statuses || edge.group === "weak") && paragraph(element("b", {}, title), `: ${gloss}.`),
    edge.group !== "unexcluded" && paragraph(`${isFirm(edge) || edge.group === "weak" ? "In words" : "If the edge exists"}: ${filled(edge.wording, edge)}.`),
    ...(edge.effect ? aboutEffect(edge.effect) : []),
    data.summary && element("table", { id: "claims" }, row("th", ["Claim", ...columns.map(([, name]) => name)]), ...claims),
    edge.backing && aside(`In the data: ${edge.backing}.`),
  ];
}

function aboutEffect(effect) {
  const what = effect.sign === "none" ? "Size without a sign, as one end has categories"
    : effect.cause ? `Direct effect of ${effect.cause}, in standard deviations` : "Adjusted association, in standard deviations";
  return [aside(`${what}, with 95% intervals. ${effect.remarks}`), forest(effect)];
}

function forest(effect) {
  const rows = effect.studies.length > 1 ? [...effect.studies, { ...effect, study: "Pooled", pooled: true }] : [{ ...effect, study: effect.studies[0].study }];
  const [low, high] = [Math.min(0, ...rows.map((one) => one.low)), Math.max(0, ...rows.map((one) => one.high))];
  const x = (value) => 4 + (112 * (value - low)) / (high - low || 1), [colour] = SIGNS[effect.sign] ?? UNSIGNED;
  return element("table", { className: "forest" }, ...rows.map((one) => {
    const plot = shape(null, "svg", { width: 120, height: 20, "aria-hidden": true });
    shape(plot, "path", { d: `M${x(0)} 0V20`, stroke: "#8b949e" });
    if (one.pooled) shape(plot, "path", { d: `M${x(one.low)} 10L${x(one.size)} 4L${x(one.high)} 10L${x(one.size)} 16Z`, fill: colour });
    else {
      shape(plot, "path", { d: `M${x(one.low)} 10H${x(one.high)}`, stroke: INK });
      shape(plot, "rect", { x: x(one.size) - 3, y: 7, width: 6, height: 6, fill: INK });
    }
    const numbers = element("td", {}, `${sizeOf({ ...one, sign: effect.sign === "none" ? "none" : "" })} ${intervalOf(one.low, one.high)}`);
    return element("tr", { className: one.pooled ? "pooled" : "" }, element("th", { scope: "row" }, one.study), element("td", {}, plot), numbers);
  }));
}

function aboutAbsence(a, b) {
  const bound = largestOf(a, b), isBounded = typeof bound === "number" && !data.filter.length;
  const ruledOut = bound ? `a direct link with a partial correlation above ${bound}` : "any direct link";
  return [
    heading("No direct link"),
    paragraph(data.absence, isBounded && ` The data rule out ${ruledOut}.`),
    [statusOf(a, b), statusOf(b, a)].some((status) => status !== "absent") && aside("That does not mean no effect: one may act on the other through further variables."),
  ];
}

function aboutFinding([words, against]) {
  if (!against) return words;
  const reasons = against.length && element("details", {}, element("summary", {}, "It cannot hold together with"), list(against));
  return element("div", { className: "dropped" }, element("b", { className: "lost" }, "Dropped. "), words, reasons);
}

// `shown` is the edge as the current view has it, if it has it.
function evidence(a, b, shown, paths) {
  const key = keyOf(a, b), edge = shown ?? edgeAt.get(key);
  const items = (data.about[key] ?? []).map((number) => aboutFinding(data.findings[number]));
  const none = edge || data.withAbsent ? "The result holds no further finding about this pair."
    : "A report of this size leaves out the findings about absent pairs; satcausal explain gives them.";
  const direct = edge ? aboutEdge(edge, Boolean(shown)) : aboutAbsence(a, b);
  const causes = [...aboutPaths(a, b, paths), ...why("Why", data.reasons[`causes ${a},${b}`])];
  return [
    ...answer(a, b, paths),
    ...(shown ? [...direct, ...causes] : [...causes, ...direct]),
    ...why("Why the edge is there", data.reasons[`joined ${key}`]),
    heading("Findings about this pair"),
    element("div", { id: "about" }, items.length ? list(items, "ul", 12) : aside(none)),
  ].filter(Boolean);
}

// The firm edges of the current view, the largest first.
function headlines(shown) {
  const firm = shown.filter(isFirm).sort((one, other) => weightOf(other) - weightOf(one));
  if (!firm.length) return [paragraph("No edge of this view is established.")];
  const items = firm.slice(0, HEADLINES).map((edge) => {
    const isArrow = edge.marks === "-->", verb = { positive: "raises", negative: "lowers", peak: "raises, then lowers", trough: "lowers, then raises" }[edge.effect?.sign] ?? "affects";
    const higher = new Map(edge.effect?.higher);
    const [a, b] = [names[edge.a], names[edge.b]].map((name) => (higher.has(name) ? `${name} (${higher.get(name)})` : name));
    const words = !data.fitted ? filled(edge.wording, edge) : isArrow ? `${a} ${verb} ${b}` : `${a} and ${b} are linked`;
    const facts = [
      edge.effect && `${sizeOf(edge.effect)} ${intervalOf(edge.effect.low, edge.effect.high)}`,
      data.fitted && `probability ${edge.claims[isArrow ? 1 : 0][1]}`,
      data.fitted && edge.claims[isArrow ? 1 : 0][0] === "present" && "proved",
    ];
    return element("span", {}, pairLink(edge.a, edge.b, words), element("small", {}, facts.filter(Boolean).join(", ")));
  });
  const order = firm[0].effect ? "largest" : "firmest";
  return [firm.length > HEADLINES && heading(`The ${HEADLINES} ${order} of ${counted(firm.length)} edges`), list(items)].filter(Boolean);
}
