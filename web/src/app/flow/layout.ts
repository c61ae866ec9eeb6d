// Where the nodes and edges go. Dagre draws best, but its time grows steeply with long edges, and
// it makes a thin ribbon of a very wide or deep flow. Those are packed into columns instead.
import { Graph, layout as runDagre } from "@dagrejs/dagre";
import type { FlowNode } from "./graph";

export const NODE_WIDTH = 164;
export const NODE_HEIGHT = 64;
const COLUMN_GAP = 44;
const ROW_GAP = 20;
const COLUMN_STEP = NODE_WIDTH + COLUMN_GAP;
const ROW_STEP = NODE_HEIGHT + ROW_GAP;

const DAGRE_MAX = { rankSize: 40, ranks: 30, edgeSpans: 250 };
const PAGE_ASPECT = 1.7;

export interface Point {
  x: number;
  y: number;
}

export interface Edge {
  from: FlowNode;
  to: FlowNode;
  path: string;
}

export interface Layout {
  /** The top left corner of each node. */
  places: Map<FlowNode, Point>;
  edges: Edge[];
  width: number;
  height: number;
}

type Link = [from: FlowNode, to: FlowNode];
const ORIGIN = { x: 0, y: 0 };

/** A curve that passes level through each point. */
function curveThrough(points: Point[]): string {
  return points
    .map(({ x, y }, i) => {
      const last = points[i - 1];
      if (!last) return `M${x},${y}`;
      const pull = x > last.x ? (x - last.x) / 2 : COLUMN_STEP;
      return `C${last.x + pull},${last.y} ${x - pull},${y} ${x},${y}`;
    })
    .join("");
}

function finish(places: Map<FlowNode, Point>, links: Link[], via: (link: Link) => Point[]): Layout {
  const edges = links.map(([from, to]) => {
    const start = places.get(from) ?? ORIGIN;
    const end = places.get(to) ?? ORIGIN;
    const path = curveThrough([
      { x: start.x + NODE_WIDTH, y: start.y + NODE_HEIGHT / 2 },
      ...via([from, to]),
      { x: end.x, y: end.y + NODE_HEIGHT / 2 },
    ]);
    return { from, to, path };
  });
  const corners = [...places.values()];
  return {
    places,
    edges,
    width: Math.max(0, ...corners.map(({ x }) => x)) + NODE_WIDTH,
    height: Math.max(0, ...corners.map(({ y }) => y)) + NODE_HEIGHT,
  };
}

function withDagre(nodes: FlowNode[], links: Link[]): Layout {
  // Numbers for names, since dagre keeps them as the keys of plain objects.
  const keys = new Map(nodes.map((node, i) => [node, String(i)]));
  const key = (node: FlowNode) => keys.get(node) ?? "";
  const graph = new Graph().setGraph({ rankdir: "LR", ranksep: COLUMN_GAP, nodesep: ROW_GAP });
  for (const node of nodes) graph.setNode(key(node), { width: NODE_WIDTH, height: NODE_HEIGHT });
  for (const [from, to] of links) graph.setEdge(key(from), key(to), {});
  runDagre(graph);

  const places = new Map<FlowNode, Point>();
  for (const node of nodes) {
    const { x, y } = graph.node(key(node)) as Point;
    places.set(node, { x: x - NODE_WIDTH / 2, y: y - NODE_HEIGHT / 2 });
  }
  // Dagre's points alternate between gaps and columns. An edge runs straight across a column.
  return finish(places, links, ([from, to]) =>
    (graph.edge(key(from), key(to)) as { points: Point[] }).points
      .slice(1, -1)
      .filter((_, i) => i % 2 === 1)
      .flatMap(({ x, y }) => [-1, 1].map((side) => ({ x: x + (side * NODE_WIDTH) / 2, y }))),
  );
}

function chunks<T>(items: T[], maxSize: number): T[][] {
  const n = Math.ceil(items.length / maxSize);
  const size = Math.ceil(items.length / n);
  return Array.from({ length: n }, (_, i) => items.slice(i * size, (i + 1) * size));
}

/** A tall rank takes several columns, and a long row of columns goes on below, like text. */
function packed(ranks: FlowNode[][], links: Link[]): Layout {
  const shares = new Map<FlowNode, number>(); // how far down its rank a node is
  for (const rank of ranks) {
    const pull = (node: FlowNode) =>
      node.upstream.reduce((sum, above) => sum + (shares.get(above) ?? 0.5), 0) /
      (node.upstream.length || 1);
    rank.sort((a, b) => pull(a) - pull(b));
    rank.forEach((node, i) => shares.set(node, (i + 0.5) / rank.length));
  }
  const pageHeight = Math.sqrt((shares.size * COLUMN_STEP * ROW_STEP) / PAGE_ASPECT);
  const columns = ranks.flatMap((rank) => chunks(rank, Math.ceil((1.2 * pageHeight) / ROW_STEP)));
  const tallest = Math.max(0, ...columns.map((column) => column.length));

  const places = new Map<FlowNode, Point>();
  let top = 0;
  for (const band of chunks(columns, Math.max(DAGRE_MAX.ranks, 3 * tallest))) {
    const nRows = Math.max(...band.map((column) => column.length));
    band.forEach((column, i) => {
      const first = top + ((nRows - column.length) * ROW_STEP) / 2;
      column.forEach((node, j) => places.set(node, { x: i * COLUMN_STEP, y: first + j * ROW_STEP }));
    });
    top += (nRows + 1) * ROW_STEP;
  }
  return finish(places, links, () => []);
}

/** `nodes` are in dependency order. Edges to any others are left out. */
export function layOut(nodes: FlowNode[]): Layout {
  const depths = new Map<FlowNode, number>();
  const ranks: FlowNode[][] = [];
  const links: Link[] = [];
  const depthOf = (node: FlowNode) => depths.get(node) ?? -1;
  for (const node of nodes) {
    const depth = Math.max(-1, ...node.upstream.map(depthOf)) + 1;
    depths.set(node, depth);
    (ranks[depth] ??= []).push(node);
    for (const from of node.upstream) if (depths.has(from)) links.push([from, node]);
  }
  const edgeSpans = links.reduce((sum, [from, to]) => sum + depthOf(to) - depthOf(from), 0);
  const suitsDagre =
    edgeSpans <= DAGRE_MAX.edgeSpans &&
    ranks.length <= DAGRE_MAX.ranks &&
    ranks.every((rank) => rank.length <= DAGRE_MAX.rankSize);
  return suitsDagre && nodes.length ? withDagre(nodes, links) : packed(ranks, links);
}

/** Where an arrow key leads: along an edge to the left or right, or up or down the column. */
export function neighbour({ places }: Layout, node: FlowNode, key: string): FlowNode | undefined {
  const here = places.get(node) ?? ORIGIN;
  const inColumn = (side: number) =>
    [...places].flatMap(([other, { x, y }]) => (x === here.x && (y - here.y) * side > 0 ? other : []));
  const candidates = {
    ArrowLeft: () => node.upstream,
    ArrowRight: () => node.downstream,
    ArrowUp: () => inColumn(-1),
    ArrowDown: () => inColumn(1),
  }[key];
  const distance = (other: FlowNode) => {
    const { x, y } = places.get(other) ?? ORIGIN;
    return Math.hypot(x - here.x, y - here.y);
  };
  return candidates?.()
    .filter((other) => places.has(other))
    .sort((a, b) => distance(a) - distance(b))[0];
}
