// The two views without a chart: each group's metrics, and raw events.
import type { Value } from "../api";
import { DataTable, formatCount } from "../ui";
import { Answer, type Exploring } from "./Answer";
import type { Inquiry } from "./inquiry";
import { drilledInto, metricText, shiftOf, spanOf } from "./question";
import { bothRangesSql, metricSql, nameSql, rangeSql } from "./sql";
import { lengthText, spanText } from "./time";
import { formatChange, formatNumber, numberOf } from "./values";

const MOST_ROWS = 200;

async function loadGroups(inquiry: Inquiry) {
  const { table, question } = inquiry;
  const shift = shiftOf(question);
  const current = shift ? rangeSql(question) : undefined;
  const columns = [
    ...question.metrics.map((metric) => metricSql(table, metric, current)),
    ...(shift ? question.metrics.map((metric) => metricSql(table, metric, rangeSql(question, shift), " earlier")) : []),
    `samples()${current ? ` FILTER (WHERE ${current})` : ""} AS stored_events`,
  ];
  const [now, groups] = await Promise.all([inquiry.now(), inquiry.groups(question.groups, { columns, where: [bothRangesSql(question, shift)], limit: MOST_ROWS + 1 })]);
  const isEmpty = groups.every(({ values }) => !shift && Number(values.at(-1)) === 0);
  return isEmpty ? undefined : { span: spanOf(question, now), shift, groups: groups.slice(0, MOST_ROWS), hasMore: groups.length > MOST_ROWS };
}

function Figure({ value = null, isMuted }: { value?: Value; isMuted?: boolean }) {
  const number = numberOf(value);
  return <td class={isMuted ? "number muted" : "number"} title={String(value ?? "")}>{number === undefined ? String(value ?? "–") : formatNumber(number)}</td>;
}

export function Groups({ exploring }: { exploring: Exploring }) {
  const { is_sampled } = exploring.table;
  return (
    <Answer exploring={exploring} load={loadGroups}>
      {({ span, shift, groups, hasMore }, asked) => (
        <div class="explore-table" tabIndex={0}>
          <table>
            <caption>
              {spanText(span)}{shift > 0 && `, against ${lengthText(shift)} earlier`}.
              {asked.groups.length > 0 && (hasMore ? ` The top ${MOST_ROWS} groups; there are more.` : ` ${formatCount(groups.length, "group")}.`)}
            </caption>
            <thead>
              <tr>
                {asked.groups.map((name) => <th key={name}>{name}</th>)}
                {asked.metrics.map((metric) => <><th class="number">{metricText(metric)}</th>{shift > 0 && <><th class="number muted">earlier</th><th class="number muted">change</th></>}</>)}
                {is_sampled && <th class="number muted" title="The events that the estimates rest on">stored events</th>}
              </tr>
            </thead>
            <tbody>
              {groups.map(({ tokens, values }, n) => (
                <tr key={n}>
                  {tokens.map((token, i) => (
                    <td key={i} class="explore-value"><button type="button" title="Keep only this group" onClick={() => exploring.change(drilledInto(asked, tokens))}>{token}</button></td>
                  ))}
                  {asked.metrics.map((_, i, { length }) => (
                    <>
                      <Figure value={values[i]} />
                      {shift > 0 && <><Figure value={values[length + i]} isMuted /><td class="number">{formatChange(numberOf(values[i]), numberOf(values[length + i]))}</td></>}
                    </>
                  ))}
                  {is_sampled && <Figure value={values.at(-1)} isMuted />}
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </Answer>
  );
}

/** It names the fields, since a role may not have them all. */
async function loadSamples(inquiry: Inquiry) {
  const columns = inquiry.table.fields.map(({ name }) => nameSql(name));
  const result = await inquiry.select({ columns, where: [rangeSql(inquiry.question)], order: "time DESC", limit: MOST_ROWS });
  return result.rows.length > 0 ? result : undefined;
}

export function Samples({ exploring }: { exploring: Exploring }) {
  return (
    <Answer exploring={exploring} load={loadSamples}>
      {(result) => (
        <>
          <p class="explore-caption">{result.rows.length === MOST_ROWS && "The latest "}{formatCount(result.rows.length, "stored event")}. Times are in UTC.</p>
          <DataTable data={result} label="Events" />
        </>
      )}
    </Answer>
  );
}
