// Times are milliseconds since 1970, and are always written in UTC.

export interface Span {
  from: number;
  to: number;
}

const UNITS = [["d", "day", 86_400_000], ["h", "hour", 3_600_000], ["m", "minute", 60_000], ["s", "second", 1000]] as const;
const DAY = 86_400_000;

/** "90m" in milliseconds; NaN if it is no such length. */
export function parseLength(text: string): number {
  const [, count, letter] = /^([1-9]\d{0,4})([dhms])$/.exec(text) ?? [];
  return Number(count) * (UNITS.find((unit) => unit[0] === letter)?.[2] ?? NaN);
}

/** "90 minutes", which SQL reads too. */
export function lengthText(ms: number): string {
  const [, noun, size] = UNITS.find((unit) => ms % unit[2] === 0) ?? ["", "millisecond", 1];
  return `${ms / size} ${noun}${ms === size ? "" : "s"}`;
}

/** ISO text, which is in UTC unless it says otherwise; NaN if it is not that. */
export function parseTime(text: string): number {
  const [, date = "", clock = "00:00", zone = "Z"] = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:\d\d)?)?$/.exec(text.trim()) ?? [];
  const isRealDay = new Date(`${date}T00:00Z`).getUTCDate() === Number(date.slice(8));
  return isRealDay ? Date.parse(`${date}T${clock}${zone}`) : NaN;
}

export const isoTime = (ms: number) => new Date(ms).toISOString().replace(".000", "");

/** "2026-01-15 14:00:00" */
export const timeText = (ms: number) => isoTime(ms).replace("T", " ").replace("Z", "");

/** "2026-01-15 14:00 to 14:40 UTC" */
export function spanText({ from, to }: Span): string {
  const isInMinutes = from % 60_000 === 0 && to % 60_000 === 0;
  const [start = "", end = ""] = [from, to].map((ms) => timeText(ms).slice(0, isInMinutes ? 16 : 19));
  return `${start} to ${start.slice(0, 10) === end.slice(0, 10) ? end.slice(11) : end} UTC`;
}

/** No whole weeks, whose buckets would start on Mondays rather than count from 1970. */
const STEPS = "1s 2s 5s 10s 15s 30s 1m 2m 5m 10m 15m 30m 1h 2h 3h 6h 12h 1d 2d 5d 10d 30d 90d 365d 3650d".split(" ").map(parseLength);

/** The least round length that cuts a span into at most that many parts. */
export const timeStep = ({ from, to }: Span, parts: number) => STEPS.find((step) => (to - from) / step <= parts) ?? 36_500 * DAY;

export function tickText(ms: number, step: number): string {
  if (ms % DAY !== 0) return timeText(ms).slice(11, step < 60_000 ? 19 : 16);
  return step >= 30 * DAY ? timeText(ms).slice(0, 10) : new Date(ms).toLocaleDateString("en", { month: "short", day: "numeric", timeZone: "UTC" });
}
