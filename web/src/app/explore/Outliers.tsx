// What sets the events of a chart's region apart from the question's other events.
import type { QueryResult } from "../query/Outcome";
import { Button, Empty, ErrorBox, Keys, Loading, formatCount } from "../ui";
import { type Exploring, Trust, useAnswer } from "./Answer";
import type { Inquiry } from "./inquiry";
import { type Filter, type Question, type Region, type Test, addressOf } from "./question";
import { fieldOf } from "./schema";
import { conditionSql, rangeSql, regionSql } from "./sql";
import { spanText } from "./time";
import { tokenOfText } from "./values";

type Row = [field: string, value: string | null, events: unknown, share: unknown, elsewhere: unknown, score: unknown, test: Test, type: string];

async function rank(inquiry: Inquiry) {
  const { table, question } = inquiry;
  const { rows, stats } = await inquiry.post<QueryResult & { stats: { chosen: number; others: number } }>("explore/outliers", {
    table: table.name,
    where: regionSql(question.region ?? {}, question.field ?? ""),
    within: conditionSql(table, question, [rangeSql(question)]),
  });
  const suspects = (rows as Row[]).map(([field, value, events, share, elsewhere, , test, type]) => {
    const token = value !== null && type === "text" ? tokenOfText(value, fieldOf(table, field)) : (value ?? "NULL");
    return { filter: [field, test, token] as Filter, events: Number(events), shares: [Number(share), Number(elsewhere)] };
  });
  return { suspects, chosen: Math.round(stats.chosen), others: Math.round(stats.others) };
}

function zoomedTo({ during, between }: Region, { range, filters, field = "" }: Question): Partial<Question> {
  const bounds: Filter[] = between ? [[field, ">=", String(between.from)], [field, "<", String(between.to)]] : [];
  return { range: during ?? range, filters: [...filters, ...bounds], region: undefined };
}

function Share({ share }: { share: number }) {
  return <td class="explore-share"><span>{(share * 100).toFixed(1)}%</span><i style={{ "--share": `${share * 100}%` }} /></td>;
}

function Ranking({ exploring: { question, change }, found }: { exploring: Exploring; found: Awaited<ReturnType<typeof rank>> }) {
  const { suspects, chosen, others } = found;
  if (chosen === 0 || others === 0) return <Empty title="Nothing to compare">The region holds {chosen === 0 ? "none" : "all"} of the events.</Empty>;
  const counts = `${formatCount(chosen, "event")} in the region, against ${formatCount(others)} outside it`;
  if (suspects.length === 0) return <Empty title="No value clearly sets them apart">{counts}.</Empty>;
  const groupBy = (field: string) => change({ groups: [field], view: question.view === "series" ? "series" : "table" });
  return (
    <div class="explore-table">
      <table>
        <caption>{counts}</caption>
        <thead><tr><th>Field</th><th>Value</th><th class="number">Events</th><th>In the region</th><th>Elsewhere</th><td /></tr></thead>
        <tbody>
          {suspects.map(({ filter, events, shares }) => (
            <tr key={filter.join()}>
              <th scope="row">{filter[0]}</th>
              <td class="explore-value">{filter[1] !== "=" && `${filter[1]} `}{filter[2]}</td>
              <td class="number">{formatCount(events)}</td>
              {shares.map((share, i) => <Share key={i} share={share} />)}
              <td class="number">
                <Button small kind="quiet" title={`Keep only ${filter.join(" ")}`} onClick={() => change({ filters: [...question.filters, filter] })}>Filter</Button>
                <Button small kind="quiet" title={`Group by ${filter[0]}`} onClick={() => groupBy(filter[0])}>Group</Button>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function RegionPanel({ exploring, region }: { exploring: Exploring; region: Region }) {
  const { question, change, round } = exploring;
  const key = addressOf({ ...question, groups: [], metrics: [], compare: undefined, refresh: undefined });
  // A ranking may take longer than a refresh, which would then abort it every time.
  const { data, error, running, again } = useAnswer(exploring, [key, question.refresh === undefined && round], rank);
  const { during, between } = region;
  return (
    <section class="card explore-outliers" aria-label="Outliers" aria-busy={running}>
      <header class="toolbar">
        <h2>Outliers</h2>
        <span class="muted">{[during && spanText(during), between && `${question.field ?? ""} from ${between.from} to ${between.to}`].filter(Boolean).join(", ")}</span>
        <span class="spacer" />
        <Button small onClick={() => change(zoomedTo(region, question))}>Zoom in</Button>
        <Button small kind="quiet" icon="close" label="Drop the region" onClick={() => change({ region: undefined })} />
      </header>
      <ErrorBox error={error} onRetry={again} />
      {data ? <><Ranking exploring={exploring} found={data.found} /><Trust inquiry={data.inquiry} /></> : !error && <Loading />}
    </section>
  );
}

export function Outliers({ exploring }: { exploring: Exploring }) {
  const { region } = exploring.question;
  if (region) return <RegionPanel exploring={exploring} region={region} />;
  return <p class="explore-hint muted">Drag over a region to see what sets its events apart. On the keyboard: <Keys keys="Shift ← →" />, then <Keys keys="Enter" />.</p>;
}
