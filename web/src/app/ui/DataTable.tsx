// Rows of data. More of them enter the page as the reader scrolls, so a long result shows at once.
import "./table.css";
import { useMemo, useState } from "preact/hooks";
import type { Rows, Value } from "../api";

const ROWS_AT_ONCE = 100;
const NEAR_END_PX = 800;
const LONG_TEXT = 60;

const isNumeric = (type = "") => /^(integer|double|decimal)/.test(type);
const fractionLength = (value?: Value) => /\.\d+$/.exec(String(value))?.[0].length ?? 0;

/** `fraction` is the longest in a column of numbers, whose points line up. */
function cell(value: Value, fraction: number | undefined) {
  if (value === null) return <td class={fraction === undefined ? "null" : "null number"}>NULL</td>;
  const text = String(value);
  if (fraction !== undefined) return <td class="number" data-pad={".".padEnd(fraction, "0").slice(fractionLength(text), fraction) || undefined}>{text}</td>;
  return text.length > LONG_TEXT || text.includes("\n") ? <td class="long"><div>{text}</div></td> : <td>{text}</td>;
}

/** Scrolls within the height that its parent, or `--table-height`, allows. */
export function DataTable({ data, label = "Rows" }: { data: Rows; label?: string }) {
  const { columns, types, rows } = data;
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  const body = useMemo(() => {
    const longestFraction = (column: number) => rows.reduce((most, row) => Math.max(most, fractionLength(row[column])), 0);
    const fractions = types.map((type, i) => (isNumeric(type) ? longestFraction(i) : undefined));
    return rows.slice(0, shown).map((row, n) => <tr key={n}><th scope="row">{n + 1}</th>{row.map((value, i) => cell(value, fractions[i]))}</tr>);
  }, [rows, types, shown]);

  function showMore(event: Event): void {
    const { scrollHeight, scrollTop, clientHeight } = event.currentTarget as HTMLElement;
    if (shown < rows.length && scrollHeight - scrollTop - clientHeight < NEAR_END_PX) setShown(shown * 2);
  }

  return (
    <div class="data-table" role="region" aria-label={label} tabIndex={0} onScroll={showMore}>
      <table>
        <thead>
          <tr>
            <td />
            {columns.map((name, i) => <th key={i} scope="col" class={isNumeric(types[i]) ? "number" : undefined}>{name}<small>{types[i]}</small></th>)}
          </tr>
        </thead>
        <tbody>{body}</tbody>
      </table>
      {rows.length === 0 && <p>No rows</p>}
    </div>
  );
}
