// A worker that places a graph's boxes and edges with dagre, so that a large one never blocks the page.
import { Graph, layout } from "./vendor/dagre.js";

const LARGE = 200; // beyond this, speed matters more than the shortest edges

onmessage = ({ data: { boxes, edges } }) => {
  const graph = new Graph({ compound: boxes.some((box) => box.open) });
  const ranker = boxes.length > LARGE ? "tight-tree" : "network-simplex";
  graph.setGraph({ rankdir: "LR", nodesep: 22, edgesep: 20, ranksep: 44, marginx: 28, marginy: 36, ranker });
  for (const box of boxes) graph.setNode(box.key, box.open ? {} : { width: box.width, height: box.height });
  for (const box of boxes) if (box.parent) graph.setParent(box.key, box.parent);
  for (const { from, to, label } of edges)
    graph.setEdge(from, to, label ? { width: 6.5 * label.length, height: 16, labelpos: "c" } : {});
  layout(graph);
  postMessage({
    width: graph.graph().width,
    height: graph.graph().height,
    boxes: boxes.map((box) => {
      const { x, y, width, height } = graph.node(box.key);
      return { ...box, left: x - width / 2, top: y - height / 2, width, height };
    }),
    edges: edges.map((edge) => {
      const { points, x, y } = graph.edge(edge.from, edge.to);
      return { ...edge, bends: points.slice(1, -1), x, y };
    }),
  });
};
