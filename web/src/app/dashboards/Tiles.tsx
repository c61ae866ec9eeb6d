import { Exact, type Rows, type Value } from "../api";
import { ResultMarks, ResultView } from "../notebooks/ResultView";
import type { Result, Snapshot } from "../notebooks/schema";
import { Empty } from "../ui";

const SHORT_TEXT = 24;
const DOUBLE_DIGITS = 15;

const headingOf = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** Doubles without the noise that sums leave in their last digits. */
function rounded(table: Rows): Rows {
  const round = (value: Value) => (typeof value === "string" || value === null ? value : Number(Number(value).toPrecision(DOUBLE_DIGITS)));
  return { ...table, rows: table.rows.map((row) => row.map((value, i) => (table.types[i] === "double" ? round(value) : value))) };
}

/** A lone number or a few words, to be shown large. */
function figureOf({ table, value }: Result): string | undefined {
  const lone = table?.rows.length === 1 && table.columns.length === 1 ? rounded(table).rows[0]?.[0] : value;
  if (typeof lone === "string") return lone.length <= SHORT_TEXT ? lone : undefined;
  if (typeof lone !== "number" && !(lone instanceof Exact)) return undefined;
  return String(lone).replace(/^-?\d{5,}/, (whole) => BigInt(whole).toLocaleString("en")); // four digits may be a year
}

function Tile({ cell: { name, state, is_wide, result } }: { cell: Snapshot }) {
  const figure = result && figureOf(result);
  const title = result?.chart?.title;
  const hasTitle = typeof title === "string";
  const shown = result && { ...result, table: result.table && rounded(result.table), chart: hasTitle ? { ...result.chart, title: undefined } : result.chart };
  return (
    <section class="card tile" data-name={name} data-size={is_wide ? "wide" : figure === undefined ? "half" : "small"}>
      <h2>{hasTitle ? title : headingOf(name)}</h2>
      {!result && (state === "no access" ? <Empty title="No access">Your role may not see this cell.</Empty> : <Empty title="Not run yet" />)}
      {figure !== undefined && <p class="figure">{figure}</p>}
      {shown && figure === undefined && <ResultView name={name} result={shown} />}
      {result && <footer>{result.table?.has_more && `${result.summary} · `}<ResultMarks result={result} /></footer>}
    </section>
  );
}

/** Figures have rows to themselves, where they do not stretch to a chart's height. */
export function Tiles({ cells }: { cells: Snapshot[] }) {
  const isFigure = (cell?: Snapshot) => cell?.result !== undefined && figureOf(cell.result) !== undefined;
  const groups: Snapshot[][] = [];
  cells.forEach((cell, i) => {
    if (i === 0 || isFigure(cell) !== isFigure(cells[i - 1])) groups.push([]);
    groups.at(-1)?.push(cell);
  });
  return <>{groups.map((group, i) => <div key={i} class="tiles">{group.map((cell) => <Tile key={cell.name} cell={cell} />)}</div>)}</>;
}
