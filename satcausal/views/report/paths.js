// The routes by which one variable may cause another, along the edges shown.

const MOST_PATHS = 300, MOST_TRIES = 4000, TYPICAL_SIZE = 0.1, NEGLIGIBLE = 0.02;

// The weightiest first, each as {nodes, edges}. An improbable direction is not followed, nor a path that is negligible
// beside the first.
function pathsBetween(from, to, shown) {
  const onward = names.map(() => []), backward = names.map(() => []);
  for (const edge of shown) {
    [[edge.a, edge.b], [edge.b, edge.a]].forEach(([a, b], way) => {
      if (edge.ways[way] < UNLIKELY) return;
      const weight = edge.ways[way] * Math.min(0.9, edge.effect ? weightOf(edge) : TYPICAL_SIZE * (isFirm(edge) ? 1 : 0.5));
      onward[a].push({ node: b, edge, weight });
      backward[b].push({ node: a, weight });
    });
  }
  // The weight of the best way on from each node steers the search.
  const promise = new Map([[to, 1]]), changed = [to];
  for (const node of changed) {
    for (const step of node === from ? [] : backward[node]) {
      const weight = promise.get(node) * step.weight;
      if (weight > (promise.get(step.node) ?? -1)) promise.set(step.node, weight) && changed.push(step.node);
    }
  }
  const found = [], waiting = [{ nodes: [from], edges: [], weight: 1, hope: 1 }];
  for (let tries = 0; waiting.length && found.length < MOST_PATHS && tries < MOST_TRIES; tries++) {
    const path = waiting.pop(), last = path.nodes.at(-1);
    if (found.length && path.hope < NEGLIGIBLE * found[0].weight) break;
    if (last === to) found.push(path);
    for (const step of last === to ? [] : onward[last]) {
      if (!promise.has(step.node) || path.nodes.includes(step.node)) continue;
      const weight = path.weight * step.weight, hope = weight * promise.get(step.node);
      const place = waiting.findLastIndex((other) => other.hope < hope) + 1;
      waiting.splice(place, 0, { nodes: [...path.nodes, step.node], edges: [...path.edges, step.edge], weight, hope });
    }
  }
  return found;
}
