// Two axes around some marks, with a cursor that reads cells out and selects them: by dragging, or by keys.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Axis, cellAt, edgeOf, ticksOf } from "./axes";
import type { Span } from "./time";

export type Scale = (value: number) => number;
export type Reading = [name: string, figure: string, colour?: string];
type Cell = [column: number, row: number];

interface Props {
  label: string;
  x: Axis;
  y: Axis;
  height: number;
  /** Whether a selection has a top and a bottom. */
  hasRows?: boolean;
  selected: [x?: Span, y?: Span];
  /** With nothing, to drop the selection. */
  onSelect: (x?: Span, y?: Span) => void;
  /** A heading, and lines of a name, a figure and perhaps a colour. */
  describe: (...cell: Cell) => [string, ...Reading[]];
  children: (x: Scale, y: Scale) => ComponentChildren;
}

const [TOP, RIGHT, BOTTOM] = [10, 20, 24];
const MOVES: Partial<Record<string, Cell>> = {
  ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1],
  PageUp: [-10, 0], PageDown: [10, 0], Home: [-Infinity, 0], End: [Infinity, 0],
};

const within = (axis: Axis, cell: number) => Math.max(0, Math.min(axis.cells - 1, cell));
const cover = (axis: Axis, a: number, b: number): Span => ({ from: edgeOf(axis, Math.min(a, b)), to: edgeOf(axis, Math.max(a, b) + 1) });

function useWidth() {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = () => setWidth(holder.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(measure);
    measure();
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);
  return { holder, width };
}

export function Plot({ label, x, y, height, hasRows, selected, onSelect, describe, children }: Props) {
  const { holder, width } = useWidth();
  const [cursor, setCursor] = useState<Cell>();
  const anchor = useRef<Cell | null>(null);
  const yTicks = ticksOf(y, height / 36);
  const left = 14 + 7 * Math.max(5, ...yTicks.map(({ text }) => text.length));
  const [across, up] = [Math.max(width - left - RIGHT, 1), height - TOP - BOTTOM];
  const toX: Scale = (value) => left + (across * (value - x.from)) / (x.to - x.from);
  const toY: Scale = (value) => TOP + (up * (y.to - value)) / (y.to - y.from);
  const spansOf = (a: Cell, b: Cell): Props["selected"] => [cover(x, a[0], b[0]), hasRows ? cover(y, a[1], b[1]) : undefined];

  function cellUnder(event: PointerEvent): Cell {
    const box = (event.currentTarget as Element).getBoundingClientRect();
    const shares = [(event.clientX - box.x - left) / across, 1 - (event.clientY - box.y - TOP) / up] as const;
    return [within(x, Math.floor(shares[0] * x.cells)), within(y, Math.floor(shares[1] * y.cells))];
  }

  function press(event: PointerEvent): void {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    setCursor((anchor.current = cellUnder(event)));
  }

  function finish(end: Cell): void {
    onSelect(...spansOf(anchor.current ?? end, end));
    leave();
  }

  function leave(): void {
    anchor.current = null;
    setCursor(undefined);
  }

  function steer(event: KeyboardEvent): void {
    const move = MOVES[event.key];
    const at = cursor ?? [selected[0] ? within(x, cellAt(x, selected[0].from)) : x.cells - 1, 0];
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (move) {
      anchor.current = event.shiftKey ? (anchor.current ?? at) : null;
      setCursor([within(x, at[0] + move[0]), within(y, at[1] + move[1])]);
    } else if (event.key === "Enter") {
      finish(at);
    } else if (event.key === "Escape") {
      if (!anchor.current) onSelect();
      leave();
    } else {
      return;
    }
    event.preventDefault();
  }

  function box(name: string, [xs = x, ys = y]: Props["selected"]) {
    const [x0, x1, y0, y1] = [toX(Math.max(xs.from, x.from)), toX(Math.min(xs.to, x.to)), toY(Math.min(ys.to, y.to)), toY(Math.max(ys.from, y.from))];
    return x0 < x1 && y0 < y1 && <rect class={name} x={x0} y={y0} width={x1 - x0} height={y1 - y0} />;
  }

  const [heading, ...lines] = cursor ? describe(...cursor) : [];
  const cursorX = cursor ? toX(edgeOf(x, cursor[0] + 0.5)) : 0;
  return (
    <div class="plot" ref={holder}>
      <svg
        width={width} height={height} tabindex={0} role="application" aria-label={`${label}. Arrows move, Shift and arrows select, and Enter shows the outliers.`}
        onPointerDown={press} onPointerMove={(event) => setCursor(cellUnder(event))} onPointerUp={(event) => anchor.current && finish(cellUnder(event))}
        onPointerLeave={leave} onPointerCancel={leave} onBlur={leave} onKeyDown={steer}
      >
        <rect class="plot-area" x={left} y={TOP} width={across} height={up} />
        {yTicks.map(({ at, text }) => (
          <g key={at} transform={`translate(${left} ${toY(at)})`}><line x2={across} /><text x={-8} dy="0.32em" text-anchor="end">{text}</text></g>
        ))}
        {ticksOf(x, across / 72).map(({ at, text }) => (
          <g key={at} transform={`translate(${toX(at)} ${TOP + up})`}><line y2={5} /><text y={18} text-anchor="middle">{text}</text></g>
        ))}
        {children(toX, toY)}
        {(selected[0] ?? selected[1]) && box("plot-region", selected)}
        {cursor && box(anchor.current ? "plot-region" : "plot-cursor", spansOf(anchor.current ?? cursor, cursor))}
      </svg>
      <div aria-live="polite">
        {heading && (
          <dl class="tooltip" style={cursorX < width / 2 ? { left: `${cursorX + 16}px` } : { right: `${width - cursorX + 16}px` }}>
            <strong>{heading}</strong>
            {lines.map((line) => <><dt class={line[2] && "explore-key"} style={{ "--colour": line[2] }}>{line[0]}</dt><dd>{line[1]}</dd></>)}
          </dl>
        )}
      </div>
    </div>
  );
}
