// The flow as a drawing. It is one stop for the Tab key, and the arrow keys move within it.
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { useKey, useLatest } from "../hooks";
import { toneOf } from "../runs/parts";
import { Button } from "../ui";
import { type FlowNode, lineageOf } from "./graph";
import { type Edge, NODE_HEIGHT, NODE_WIDTH, type Point, layOut, neighbour } from "./layout";
import type { Standing } from "./useFlow";
import { Viewport } from "./viewport";

const ZOOM_STEP = 1.3;
const INSET = 12;
const MANY_EDGES = 300;
const MAX_LIT_EDGES = 60;

interface Props {
  nodes: FlowNode[];
  standingOf: (node: FlowNode) => Standing;
  isWanted: (node: FlowNode) => boolean;
  selected?: FlowNode;
  onSelect: (node: FlowNode) => void;
}

const ruler = document.createElement("canvas").getContext("2d");

/** SVG has no ellipsis of its own. */
function shorten(text: string, font: string): string {
  if (!ruler) return text;
  ruler.font = `${font} system-ui, sans-serif`;
  const fits = (part: string) => ruler.measureText(part).width <= NODE_WIDTH - 2 * INSET;
  if (fits(text)) return text;
  let start = text.slice(0, 40);
  while (start && !fits(`${start}…`)) start = start.slice(0, -1);
  return `${start}…`;
}

function Box({ node, place, standing, isSelected, isFaint, onSelect }: {
  node: FlowNode;
  place: Point;
  standing: Standing;
  isSelected: boolean;
  isFaint: boolean;
  onSelect: (node: FlowNode) => void;
}) {
  const { state, note } = standing;
  // Preact skips an element that it has seen before, which at 500 nodes is most of its work.
  return useMemo(() => (
    <g id={`node-${node.id}`} class={isFaint ? "node faint" : "node"} role="option" aria-selected={isSelected}
      data-state={state} data-tone={toneOf(state)} transform={`translate(${place.x} ${place.y})`} onClick={() => onSelect(node)}>
      <title>{`${node.name}: ${state}${note && `, ${note}`}`}</title>
      <rect width={NODE_WIDTH} height={NODE_HEIGHT} rx={node.recipe ? 8 : 18} />
      <text class="name" x={INSET} y={20}>{shorten(node.name, "600 13px")}</text>
      <circle cx={INSET + 3.5} cy={33} r={3.5} />
      <text x={INSET + 12} y={37}><tspan class="state">{state}</tspan> · {node.kind}</text>
      <text x={INSET} y={53}>{shorten(note, "11px")}</text>
    </g>
  ), [node, place, state, note, isSelected, isFaint, onSelect]);
}

const drawEdges = (edges: Edge[], kind: string) => <g class={kind}>{edges.map(({ path }, i) => <path key={i} d={path} />)}</g>;

export function Canvas({ nodes, standingOf, isWanted, selected, onSelect }: Props) {
  const frame = useRef<SVGSVGElement>(null);
  const scene = useRef<SVGGElement>(null);
  const viewport = useRef<Viewport>(null);
  const layout = useMemo(() => layOut(nodes), [nodes]);
  const fit = () => viewport.current?.fit(layout);
  const zoomIn = () => viewport.current?.zoom(ZOOM_STEP);
  const zoomOut = () => viewport.current?.zoom(1 / ZOOM_STEP);
  const reveal = () => {
    const place = selected && layout.places.get(selected);
    if (place) viewport.current?.reveal(place);
  };
  const adapt = useLatest(() => {
    if (viewport.current?.isFitted) fit();
    reveal();
  });

  useLayoutEffect(() => {
    if (!frame.current || !scene.current) return;
    viewport.current = new Viewport(frame.current, scene.current);
    const observer = new ResizeObserver(() => adapt.current());
    observer.observe(frame.current.parentElement ?? frame.current);
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(fit, [layout]);
  useLayoutEffect(() => adapt.current(), [selected]);
  useKey("f", fit);
  useKey("+", zoomIn);
  useKey("-", zoomOut);

  function walk(event: KeyboardEvent): void {
    if (!event.key.startsWith("Arrow") || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = selected && layout.places.has(selected) ? neighbour(layout, selected, event.key) : nodes.find(isWanted);
    if (next) onSelect(next);
  }

  const allEdges = useMemo(() => drawEdges(layout.edges, layout.edges.length > MANY_EDGES ? "edges dense" : "edges"), [layout]);
  const litEdges = useMemo(() => {
    if (!selected) return null;
    const [above, below] = [lineageOf(selected, "upstream"), lineageOf(selected, "downstream")];
    const lineage = layout.edges.filter(({ from, to }) => above.has(to) || below.has(from));
    const own = lineage.filter(({ from, to }) => from === selected || to === selected);
    return drawEdges(lineage.length > MAX_LIT_EDGES ? own : lineage, "edges lit");
  }, [layout, selected]);

  return (
    <div class="canvas">
      <svg ref={frame} role="listbox" aria-label="Flow" tabindex={0} aria-activedescendant={selected && `node-${selected.id}`} onKeyDown={walk}>
        <g ref={scene}>
          {allEdges}
          {litEdges}
          {[...layout.places].map(([node, place]) => (
            <Box key={node.id} node={node} place={place} standing={standingOf(node)} isSelected={node === selected} isFaint={!isWanted(node)} onSelect={onSelect} />
          ))}
        </g>
      </svg>
      <div class="card zoom">
        <Button kind="quiet" small icon="minus" label="Zoom out" onClick={zoomOut} />
        <Button kind="quiet" small title="Fit the flow to the window (F)" onClick={fit}>Fit</Button>
        <Button kind="quiet" small icon="plus" label="Zoom in" onClick={zoomIn} />
      </div>
    </div>
  );
}
