// Each metric over time, with a line for each of the top groups and one for the rest.
import { Answer, type Exploring } from "./Answer";
import { Outliers } from "./Outliers";
import { Plot, type Reading, type Scale } from "./Plot";
import { type Axis, cellAt, edgeOf, heightAxis, timeAxis } from "./axes";
import type { Inquiry } from "./inquiry";
import { type Metric, drilledInto, metricText, shiftOf, spanOf } from "./question";
import { filterSql, intervalSql, metricSql, rangeSql, textSql } from "./sql";
import { type Span, lengthText, parseTime, spanText } from "./time";
import { formatNumber, numberOf } from "./values";

const TOP_GROUPS = 8;
const MOST_BUCKETS = { alone: 150, grouped: 100 };
const REST = "(the rest)";

/** For each bucket. */
type Points = (number | undefined)[];

interface Line {
  label: string;
  /** Undefined unless it is a group. */
  tokens?: string[];
  colour: string;
}

/** The points of each line's metrics, by its label. */
async function loadPoints(inquiry: Inquiry, axis: Axis, lines: Line[], shift: number): Promise<Map<string, Points[]>> {
  const { table, question } = inquiry;
  const cases = lines.flatMap(({ label, tokens }) => {
    const tests = tokens?.map((token, i) => filterSql(table, [question.groups[i] ?? "", "=", token]));
    return tests ? [`\n    WHEN ${tests.join(" AND ")} THEN ${textSql(label)}`] : [];
  });
  const keys = [`time_bucket(${intervalSql(axis.step)}, time${shift ? ` + ${intervalSql(shift)}` : ""}) AS bucket`];
  if (cases.length > 0) keys.push(`CASE${cases.join("")}\n    ELSE '${REST}' END AS series`);
  const columns = question.metrics.map((metric) => metricSql(table, metric));
  const { rows } = await inquiry.select({ keys, columns, where: [rangeSql(question, shift)], order: "1" });

  const blank = ({ aggregate }: Metric): Points => Array.from({ length: axis.cells }, () => (["count", "sum", "distinct"].includes(aggregate) ? 0 : undefined));
  const points = new Map<string, Points[]>();
  for (const row of rows) {
    const label = cases.length > 0 ? String(row[1]) : "";
    const cell = cellAt(axis, parseTime(String(row[0])));
    if (!points.has(label)) points.set(label, question.metrics.map(blank));
    if (cell >= 0 && cell < axis.cells) points.get(label)?.forEach((values, i) => (values[cell] = numberOf(row[keys.length + i])));
  }
  return points;
}

async function load(inquiry: Inquiry) {
  const { table, question } = inquiry;
  const span = spanOf(question, await inquiry.now());
  const axis = timeAxis(span, question.groups.length > 0 ? MOST_BUCKETS.grouped : MOST_BUCKETS.alone);
  const ranking = { columns: question.metrics.slice(0, 1).map((metric) => metricSql(table, metric)), where: [rangeSql(question)], limit: TOP_GROUPS };
  const top = question.groups.length > 0 ? await inquiry.groups(question.groups, ranking, false) : [];
  const lines: Line[] = top.map(({ tokens }, i) => ({ label: tokens.join(", "), tokens, colour: `var(--series-${i})` }));
  lines.push(top.length > 0 ? { label: REST, colour: "var(--muted)" } : { label: "", colour: "var(--series-0)" });
  const shift = shiftOf(question);
  const [points, earlier] = await Promise.all([loadPoints(inquiry, axis, lines, 0), shift ? loadPoints(inquiry, axis, lines, shift) : undefined]);
  if (points.size === 0 && !earlier?.size) return undefined;
  return { span, axis, shift, points, earlier, lines: lines.filter(({ label }) => points.has(label) || earlier?.has(label)) };
}

type Found = NonNullable<Awaited<ReturnType<typeof load>>>;

/** A point without neighbours is a dot. */
function pathOf(points: Points, axis: Axis, x: Scale, y: Scale): string {
  const steps = points.map((value, i) => {
    if (value === undefined) return "";
    const place = `${x(edgeOf(axis, i + 0.5)).toFixed(1)} ${y(value).toFixed(1)}`;
    return points[i - 1] === undefined ? `M${place}h0.1` : `L${place}`;
  });
  return steps.join("");
}

/** The part of a bucket that is in the range. */
const bucketOf = (axis: Axis, cell: number, span: Span): Span => ({ from: Math.max(edgeOf(axis, cell), span.from), to: Math.min(edgeOf(axis, cell + 1), span.to) });

function MetricPlot({ exploring, found, name, index, height }: { exploring: Exploring; found: Found; name: string; index: number; height: number }) {
  const { span, axis, lines, points, earlier } = found;
  const drawn = lines.map((line) => ({ ...line, now: points.get(line.label)?.[index] ?? [], then: earlier?.get(line.label)?.[index] ?? [] }));
  const heights = heightAxis(drawn.flatMap(({ now, then }) => [...now, ...then]).map((value) => value ?? 0));
  const figure = (value?: number) => (value === undefined ? "–" : formatNumber(value));
  const cutShort = [span.from > axis.from && 0, span.to < axis.to && axis.cells - 1].filter((cell) => cell !== false);
  return (
    <>
      <h3>{name}</h3>
      <Plot
        label={`${name} over time`} x={axis} y={heights} height={height}
        selected={[exploring.question.region?.during]} onSelect={(during) => exploring.change({ region: during && { during } })}
        describe={(cell) => [
          spanText(bucketOf(axis, cell, span)) + (cutShort.includes(cell) ? " (part of a bucket)" : ""),
          ...drawn.map(({ label, colour, now, then }): Reading => [label || name, figure(now[cell]) + (earlier ? `, was ${figure(then[cell])}` : ""), colour]),
        ]}
      >
        {(x, y) => (
          <>
            {drawn.map(({ label, colour, then }) => <path key={label} class="line earlier" style={{ stroke: colour }} d={pathOf(then, axis, x, y)} />)}
            {drawn.map(({ label, colour, now }) => <path key={label} class="line" style={{ stroke: colour }} d={pathOf(now, axis, x, y)} />)}
            {cutShort.map((cell) => <rect key={cell} class="plot-veil" x={x(edgeOf(axis, cell - (cell ? 0.5 : 0)))} y={y(heights.to)} width={x(edgeOf(axis, 1.5)) - x(axis.from)} height={y(heights.from) - y(heights.to)} />)}
          </>
        )}
      </Plot>
    </>
  );
}

export function Series({ exploring }: { exploring: Exploring }) {
  return (
    <Answer exploring={exploring} load={load} after={<Outliers exploring={exploring} />}>
      {(found, asked) => (
        <div class="explore-charts">
          {asked.metrics.map((metric, i) => <MetricPlot key={i} exploring={exploring} found={found} name={metricText(metric)} index={i} height={asked.metrics.length > 1 ? 170 : 280} />)}
          <ul class="explore-legend">
            {found.lines.filter(({ label }) => label).map(({ label, tokens, colour }) => (
              <li key={label} class="explore-key" style={{ "--colour": colour }}>
                {tokens ? <button type="button" title="Keep only this group" onClick={() => exploring.change(drilledInto(asked, tokens))}>{label}</button> : label}
              </li>
            ))}
          </ul>
          <p class="muted">
            {spanText(found.span)}, in buckets of {lengthText(found.axis.step)}.
            {found.points.has(REST) && ` The top ${TOP_GROUPS} groups by ${asked.metrics.map(metricText)[0] ?? ""}; all others are in “the rest”.`}
            {found.earlier && (found.earlier.size > 0 ? ` Dashed: ${lengthText(found.shift)} earlier.` : ` No events match ${lengthText(found.shift)} earlier.`)}
          </p>
        </div>
      )}
    </Answer>
  );
}
