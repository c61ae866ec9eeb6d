// How a field's numbers are spread: over the whole range, and over time as a heat map.
import { Answer, type Exploring } from "./Answer";
import { Outliers } from "./Outliers";
import { Plot } from "./Plot";
import { type Axis, cellAt, edgeOf, heightAxis, numberAxis, timeAxis } from "./axes";
import type { Inquiry } from "./inquiry";
import { shiftOf, spanOf } from "./question";
import { fieldOf } from "./schema";
import { bothRangesSql, intervalSql, isNumberSql, metricSql, nameSql, rangeSql } from "./sql";
import { lengthText, parseTime, spanText } from "./time";
import { formatNumber, numberOf } from "./values";

const COUNT = { aggregate: "count", field: "" } as const;

/** The field's buckets, and the SQL that sorts events into them. Undefined if it has no numbers there. */
async function loadBuckets(inquiry: Inquiry, parts: number, shift = 0) {
  const field = fieldOf(inquiry.table, inquiry.question.field ?? "");
  const name = nameSql(field.name);
  const where = [bothRangesSql(inquiry.question, shift), isNumberSql(field)];
  const { rows } = await inquiry.select({ columns: [`min(${name})`, `max(${name})`], where }, false);
  const [from, to] = rows[0]?.map(numberOf) ?? [];
  if (from === undefined || to === undefined) return undefined;
  const axis = numberAxis({ from, to }, parts, field.types.includes("double") ? 0 : 1);
  const bucket = `time_bucket(${axis.step}, ${name}) AS value_from`;
  /** Events that came in after the extent was taken may lie beyond it. */
  const stretched = (edges: number[]): Axis => {
    const [first, last] = [Math.min(0, ...edges.map((edge) => cellAt(axis, edge))), Math.max(axis.cells - 1, ...edges.map((edge) => cellAt(axis, edge)))];
    return { ...axis, from: edgeOf(axis, first), to: edgeOf(axis, last + 1), cells: last - first + 1 };
  };
  return { bucket, where, stretched };
}

const bucketText = (axis: Axis, cell: number) => `${edgeOf(axis, cell)} to under ${edgeOf(axis, cell + 1)}`;

async function loadDistribution(inquiry: Inquiry) {
  const { table, question } = inquiry;
  const shift = shiftOf(question);
  const [now, buckets] = await Promise.all([inquiry.now(), loadBuckets(inquiry, 80, shift)]);
  if (!buckets) return undefined;
  const columns = shift ? [metricSql(table, COUNT, rangeSql(question)), metricSql(table, COUNT, rangeSql(question, shift), " earlier")] : [metricSql(table, COUNT)];
  const { rows } = await inquiry.select({ keys: [buckets.bucket], columns, where: buckets.where, order: "1" });
  const axis = buckets.stretched(rows.map((row) => Number(row[0])));
  const bars = new Map(rows.map(([edge, count, earlier]) => [cellAt(axis, Number(edge)), { count: Number(count), earlier: Number(earlier ?? 0) }]));
  return { span: spanOf(question, now), axis, shift, bars };
}

export function Distribution({ exploring }: { exploring: Exploring }) {
  const { question, change } = exploring;
  return (
    <Answer exploring={exploring} load={loadDistribution} after={<Outliers exploring={exploring} />}>
      {({ span, axis, shift, bars }, { field = "" }) => (
        <div class="explore-charts">
          <h3>count by {field}</h3>
          <Plot
            label={`Events by ${field}`} x={axis} y={heightAxis([...bars.values()].flatMap(({ count, earlier }) => [count, earlier]))} height={280}
            selected={[question.region?.between]} onSelect={(between) => change({ region: between && { between } })}
            describe={(cell) => {
              const { count = 0, earlier = 0 } = bars.get(cell) ?? {};
              return [bucketText(axis, cell), ["count", formatNumber(count) + (shift ? `, was ${formatNumber(earlier)}` : "")]];
            }}
          >
            {(x, y) => [...bars].map(([cell, { count, earlier }]) => {
              const [left, right] = [x(edgeOf(axis, cell)), x(edgeOf(axis, cell + 1))];
              const height = Math.max(y(0) - y(count), 2); // so that a rare value shows
              return (
                <g key={cell}>
                  {count > 0 && <rect class="bar" x={left + 0.5} y={y(0) - height} width={Math.max(right - left - 1, 1)} height={height} />}
                  {earlier > 0 && <path class="mark" d={`M${left} ${y(earlier)}H${right}`} />}
                </g>
              );
            })}
          </Plot>
          <p class="muted">{spanText(span)}, in buckets of {axis.step}.{shift > 0 && ` Lines: ${lengthText(shift)} earlier.`}</p>
        </div>
      )}
    </Answer>
  );
}

async function loadHeat(inquiry: Inquiry) {
  const { table, question } = inquiry;
  const [now, buckets] = await Promise.all([inquiry.now(), loadBuckets(inquiry, 50)]);
  if (!buckets) return undefined;
  const span = spanOf(question, now);
  const times = timeAxis(span, 100);
  const keys = [`time_bucket(${intervalSql(times.step)}, time) AS bucket`, buckets.bucket];
  const { rows } = await inquiry.select({ keys, columns: [metricSql(table, COUNT)], where: buckets.where, order: "1, 2" });
  const values = buckets.stretched(rows.map((row) => Number(row[1])));
  const cells = rows
    .map(([time, edge, count]) => ({ column: cellAt(times, parseTime(String(time))), row: cellAt(values, Number(edge)), count: Number(count) }))
    .filter(({ column }) => column >= 0 && column < times.cells);
  return { span, times, values, cells, most: Math.max(1, ...cells.map(({ count }) => count)) };
}

export function HeatMap({ exploring }: { exploring: Exploring }) {
  const { question, change } = exploring;
  return (
    <Answer exploring={exploring} load={loadHeat} after={<Outliers exploring={exploring} />}>
      {({ span, times, values, cells, most }, { field = "" }) => (
        <div class="explore-charts">
          <h3>{field} over time</h3>
          <Plot
            label={`${field} over time`} x={times} y={values} height={320} hasRows
            selected={[question.region?.during, question.region?.between]} onSelect={(during, between) => change({ region: during && { during, between } })}
            describe={(column, row) => [
              spanText({ from: edgeOf(times, column), to: edgeOf(times, column + 1) }),
              [field, bucketText(values, row)],
              ["count", formatNumber(cells.find((cell) => cell.column === column && cell.row === row)?.count ?? 0)],
            ]}
          >
            {(x, y) => cells.map(({ column, row, count }) => {
              const [left, top] = [x(edgeOf(times, column)), y(edgeOf(values, row + 1))];
              const opacity = 0.12 + (0.88 * Math.log1p(count)) / Math.log1p(most);
              return <rect key={`${column} ${row}`} class="heat" x={left} y={top} width={x(edgeOf(times, column + 1)) - left} height={y(edgeOf(values, row)) - top} opacity={opacity} />;
            })}
          </Plot>
          <p class="muted">
            {spanText(span)}, in cells of {lengthText(times.step)} by {values.step}. Events in a cell, on a logarithmic scale: 1 <span class="explore-ramp" /> {formatNumber(most)}
          </p>
        </div>
      )}
    </Answer>
  );
}
