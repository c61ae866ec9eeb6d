import { useNow } from "../hooks";

const UNITS = [["day", 86_400], ["hour", 3600], ["minute", 60]] as const;
const relative = new Intl.RelativeTimeFormat("en");

/** "1,204 rows" */
export function formatCount(count: number, noun?: string): string {
  const digits = count.toLocaleString("en");
  return noun ? `${digits} ${noun}${count === 1 ? "" : "s"}` : digits;
}

export function formatDuration(seconds: number): string {
  if (seconds < 0.001) return "<1 ms";
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const whole = Math.round(seconds);
  if (whole < 3600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  return `${Math.floor(whole / 3600)} h ${Math.floor(whole / 60) % 60} min`;
}

/** "5 minutes ago", or "in 2 hours" if negative. */
export function formatAge(seconds: number): string {
  const unit = UNITS.find(([, size]) => Math.abs(seconds) >= size);
  if (unit) return relative.format(-Math.trunc(seconds / unit[1]), unit[0]);
  return seconds < -5 ? "in under a minute" : "just now";
}

/** `time` is in milliseconds, or ISO text, which is in UTC if it names no zone. */
export function Age({ time }: { time: string | number }) {
  const now = useNow(15_000);
  const date = new Date(typeof time === "string" && /:\d\d:[\d.]+$/.test(time) ? `${time.replace(" ", "T")}Z` : time);
  const title = date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "long" });
  return <time dateTime={date.toJSON()} title={title}>{formatAge((now - date.getTime()) / 1000)}</time>;
}

/** Of a partial answer. It is rounded down, but 1 - 0.8 is still 20%. */
export const formatCoverage = (share: number) => `${Math.min(Math.floor(share * 1000 + 1e-6), 999) / 10}%`;
