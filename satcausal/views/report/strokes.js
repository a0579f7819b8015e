// How an edge looks, and the key to that.

const SIGNS = {
  positive: ["#1a63a8", "Positive"], negative: ["#c2410c", "Negative"], mixed: ["#7e22ce", "Studies disagree on the sign"],
  peak: ["#15803d", "∩ Rises, then falls"], trough: ["#15803d", "∪ Falls, then rises"],
};
const UNSIGNED = ["#535e6b", "No clear sign"];
const BY_STATUS = {
  present: { colour: INK, width: 1.8 },
  weak: { colour: "#535e6b", width: 1.1, dash: "2 3" },
  possible: { colour: "#1a63a8", width: 1.4, dash: "7 5" },
  unmeasured: { colour: "#8b949e", width: 0.9, dash: "7 5" },
  undecided: { colour: "#b45309", width: 1.6, dash: "2 4" },
};
const NOTABLE = 0.2;
// Opposite effects average to nothing, and must not fade away for that.
const weightOf = (edge) => Math.max(strengthOf(edge), hasTwoSigns(edge) ? NOTABLE : 0);

function lookOf(edge) {
  if (!data.fitted) return { opacity: 1, ...BY_STATUS[edge.group] };
  const [colour] = SIGNS[edge.effect?.sign] ?? UNSIGNED;
  const strength = Math.min(0.6, weightOf(edge));
  const dash = isFirm(edge) ? "none" : edge.chance >= UNLIKELY ? "6 4" : "1.5 4";
  return { colour, text: colour, width: 0.9 + 6 * strength, dash, opacity: Math.min(1, 0.4 + 3 * strength) };
}

function labelOf(edge) {
  if (!data.fitted) return "";
  const chance = edge.chance <= 0.99 && `(${edge.claims[0][1]})`;
  return [edge.effect && sizeOf(edge.effect), chance, edge.group === "present" && "✓"].filter(Boolean).join(" ");
}

// Which of two labels counts as more, without which a sign says nothing.
function codingOf(shown) {
  const higher = [...new Map(shown.flatMap((edge) => edge.effect?.higher ?? []))].map((pair) => pair.join(" = "));
  return higher.length ? `Signs are for ${higher.sort().join(", ")}.` : "";
}

// Entries are [words, look, marks]; those without a look are text alone.
function keyTo(shown) {
  const entries = new Map();
  for (const edge of shown) {
    if (data.fitted) {
      const [colour, words] = SIGNS[edge.effect?.sign] ?? UNSIGNED;
      entries.set(words, [{ colour, width: 2.5 }, "---"]);
    } else if (data.statuses || edge.group === "weak") entries.set(data.titles[edge.group][0], [BY_STATUS[edge.group], "---"]);
  }
  if (data.fitted && !shown.every(isFirm)) entries.set(`Probability under ${LIKELY}`, [{ dash: "6 4" }, "---"]);
  if (shown.some((edge) => edge.marks.includes("o"))) entries.set("End left open", [{}, "--o"]);
  if (shown.some((edge) => edge.marks === "<->")) entries.set("Hidden common cause", [{}, "<->"]);
  if (data.fitted) entries.set("Width and number: standardised size (probability, if 0.99 or less); ✓ the link is proved.", []);
  return [...entries].map(([words, sample]) => [words, ...sample]);
}

function drawSample(parent, look, marks, width) {
  drawStroke(parent, [{ x: 2, y: 8 }, { x: width / 2, y: 8 }, { x: width - 2, y: 8 }], marks, look);
  return parent;
}
