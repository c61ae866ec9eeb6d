// The flow as it is drawn: a node for each source, and one for each recipe with its outputs.

export interface Dataset {
  name: string;
  connection: string | null;
  table: string | null;
  file: string | null;
  recipe: string | null;
  description: string | null;
}

export interface Recipe {
  name: string;
  type: string;
  inputs: string[];
  outputs: string[];
  tags: string[];
  description: string | null;
}

export interface Flow {
  datasets: Dataset[];
  recipes: Recipe[];
}

export interface FlowNode {
  /** A recipe's name, or a source's after "source:". */
  id: string;
  name: string;
  kind: string;
  recipe: Recipe | null;
  datasets: Dataset[];
  upstream: FlowNode[];
  downstream: FlowNode[];
}

export const DIRECTIONS = ["upstream", "downstream"] as const;
export type Direction = (typeof DIRECTIONS)[number];

/** Each node comes after those that it reads from. */
export function nodesOf(flow: Flow): FlowNode[] {
  const datasets = new Map(flow.datasets.map((dataset) => [dataset.name, dataset]));
  const makers = new Map<string, FlowNode>();
  const nodes: FlowNode[] = [];

  function add(id: string, name: string, kind: string, recipe: Recipe | null) {
    const outputs = recipe?.outputs ?? [name];
    const node: FlowNode = {
      id,
      name,
      kind,
      recipe,
      datasets: outputs.flatMap((output) => datasets.get(output) ?? []),
      upstream: [...new Set(recipe?.inputs.flatMap((input) => makers.get(input) ?? []))],
      downstream: [],
    };
    for (const maker of node.upstream) maker.downstream.push(node);
    for (const output of outputs) makers.set(output, node);
    nodes.push(node);
  }

  for (const { name, file, recipe } of flow.datasets)
    if (recipe === null) add(`source:${name}`, name, file === null ? "table" : "file", null);
  for (const recipe of flow.recipes) add(recipe.name, recipe.name, recipe.type, recipe);
  return nodes;
}

/** The node, and all that lies in that direction from it. */
export function lineageOf(node: FlowNode, direction: Direction): Set<FlowNode> {
  const reached = new Set([node]);
  for (const near of reached) for (const far of near[direction]) reached.add(far);
  return reached;
}

export function matches(node: FlowNode, search: string): boolean {
  const wanted = search.trim().toLowerCase();
  return [node, ...node.datasets].some(({ name }) => name.toLowerCase().includes(wanted));
}

export function placeOf({ file, table, connection }: Dataset): string {
  return file ?? (connection === "default" ? `table ${table}` : `table ${table} on ${connection}`);
}
