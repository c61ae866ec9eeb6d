import { useGet } from "../hooks";
import { Age, Badge, type Tone } from "../ui";

const POLL_MS = 10_000;
const MAX_GROUPS_SHOWN = 10;
const TONES: Partial<Record<string, Tone>> = { ok: "good", pending: "warn", firing: "bad" };

interface Group {
  label: string;
  state: string;
  value: number | null;
  doubt: string | null;
}

interface Alert {
  name: string;
  description: string | null;
  condition: string;
  state: string;
  since: string | null;
  checked_at: string | null;
  is_failing: boolean;
  error: string | null;
  unsent: number;
  groups: Group[];
}

const asNumber = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 6 });

function describe({ label, value, doubt }: Group): string {
  const shown = [value === null ? null : asNumber.format(value), doubt].filter(Boolean).join(", ");
  return label ? `${label}: ${shown}` : shown;
}

function Row({ alert }: { alert: Alert }) {
  const groups = alert.groups.filter(({ label, state }) => !label || state === alert.state && state !== "ok");
  return (
    <tr>
      <th scope="row" title={alert.description ?? undefined}>{alert.name}</th>
      <td><Badge tone={TONES[alert.state]}>{alert.state}</Badge></td>
      <td>{alert.since && <Age time={alert.since} />}</td>
      <td>{alert.condition}</td>
      <td class="wraps">
        {groups.slice(0, MAX_GROUPS_SHOWN).map((group) => <div key={group.label}>{describe(group)}</div>)}
        {groups.length > MAX_GROUPS_SHOWN && <div class="muted">and {groups.length - MAX_GROUPS_SHOWN} more</div>}
        {alert.is_failing && <div><Badge tone="bad">failing</Badge> {alert.error}</div>}
        {alert.unsent > 0 && <div><Badge tone="warn">{alert.unsent} unsent</Badge></div>}
      </td>
      <td>{alert.checked_at ? <Age time={alert.checked_at} /> : "never"}</td>
    </tr>
  );
}

/** Nothing, for a flow without alerts. */
export function Alerts() {
  const { data, error } = useGet<{ alerts: Alert[] }>("alerts", undefined, POLL_MS);
  if (!data?.alerts.length) return null;
  return (
    <section aria-label="Alerts">
      <h2>Alerts {error && <Badge tone="warn">out of date</Badge>}</h2>
      <div class="card listing">
        <table>
          <thead>
            <tr>{["Alert", "State", "Since", "Fires when", "Value", "Checked"].map((heading) => <th key={heading}>{heading}</th>)}</tr>
          </thead>
          <tbody>{data.alerts.map((alert) => <Row key={alert.name} alert={alert} />)}</tbody>
        </table>
      </div>
    </section>
  );
}
