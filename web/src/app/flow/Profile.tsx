// The values in each column of a dataset, as "roux schema --profile" describes them.
import type { Value } from "../api";
import { useGet } from "../hooks";
import { Coverage } from "../query/Outcome";
import { Badge, formatCount } from "../ui";
import { AwaitData } from "./DatasetTabs";

interface Column {
  name: string;
  type: string;
  rows: number;
  nulls: number;
  distinct: number;
  distinct_is_exact: boolean;
  min: Value;
  max: Value;
  top: { value: Value; count: number }[];
  histogram: { from: Value; count: number }[];
  meaning: { name: string; share: number } | null;
}

const MAX_VALUE_LENGTH = 40;

function excerpt(value: Value): string {
  const text = String(value) || '""';
  return text.length > MAX_VALUE_LENGTH ? `${text.slice(0, MAX_VALUE_LENGTH)}…` : text;
}

function Bars({ bars, label }: { bars: { name: string; count: number }[]; label: string }) {
  const most = Math.max(1, ...bars.map(({ count }) => count));
  return (
    <figure>
      <div class="bars" role="img" aria-label={`Histogram of ${label}`}>
        {bars.map(({ name, count }, i) => (
          <span key={i} title={`${name}: ${formatCount(count, "row")}`} style={{ height: `${(100 * count) / most}%` }} />
        ))}
      </div>
      <figcaption>{label}</figcaption>
    </figure>
  );
}

function ColumnProfile({ column }: { column: Column }) {
  const { name, type, nulls, min, max, histogram, meaning } = column;
  const repeated = column.top.filter(({ count }) => count > 1);
  const bars = histogram.map(({ from, count }) => ({ name: `from ${excerpt(from)}`, count }));
  return (
    <section class="profile">
      <h3>{name} <code class="muted">{type}</code> {meaning && <Badge tone="info">{meaning.name}</Badge>}</h3>
      <dl class="facts">
        <dt>Distinct</dt>
        <dd>{!column.distinct_is_exact && "about "}{formatCount(column.distinct)}<span class="muted"> · {nulls ? formatCount(nulls, "null") : "no nulls"}</span></dd>
        {min !== null && <><dt>Range</dt><dd>{excerpt(min)} <span class="muted">to</span> {excerpt(max)}</dd></>}
        {repeated.length > 0 && (
          <><dt>Top</dt><dd>{repeated.map(({ value, count }, i) => <span key={i}>{i > 0 && ", "}{excerpt(value)}&nbsp;<span class="muted">×{formatCount(count)}</span></span>)}</dd></>
        )}
      </dl>
      {bars.length > 1 && <Bars bars={bars} label={type === "text" || type === "blob" ? "lengths" : "values"} />}
    </section>
  );
}

export function Profile({ name }: { name: string }) {
  return (
    <AwaitData loaded={useGet<{ columns: Column[]; is_partial: boolean; coverage: number }>(`datasets/${name}/profile`)}>
      {({ columns, is_partial, coverage }) => (
        <>
          <div class="scrolls" tabIndex={0}>{columns.map((column, i) => <ColumnProfile key={i} column={column} />)}</div>
          <footer class="muted">From {is_partial ? "the first" : "all"} {formatCount(columns[0]?.rows ?? 0, "row")} <Coverage share={coverage} /></footer>
        </>
      )}
    </AwaitData>
  );
}
