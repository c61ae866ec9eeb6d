// A run as the server gives it, and what its journal adds up to.

export interface RunSummary {
  run: number;
  status: string;
  trigger: string;
  started_at: string | null;
  seconds: number | null;
  counts: Record<string, number>;
}

interface Outcome {
  name: string;
  status: string;
  seconds: number;
  reason?: string | null;
  error?: string | null;
  sql?: string;
  outputs?: { rows: number | null }[];
}

export type RunEvent = { at: number } & (
  | { event: "started"; recipe: string; reason?: string | null }
  | { event: "print" | "notice"; recipe: string | null; text: string }
  | { event: "progress"; done: number; of: number; moved?: Record<string, number> }
  | { event: "finished"; recipe: string; status: string; rows?: number | null; error?: string | null }
);

export interface Run extends RunSummary {
  error: string | null;
  cancel_requested: boolean;
  recipes: Outcome[];
  events: RunEvent[];
  next: number;
}

/** One recipe's part in a run. Times are seconds from the run's start. */
export interface Step {
  name: string;
  status: string;
  /** Null if it never ran, or the run has no journal. */
  start: number | null;
  seconds: number;
  rows: number | null;
  reason: string | null;
  error: string | null;
  sql: string | null;
}

/** By name: first in the order in which they started, then those that did not. */
export function stepsOf(run: Run): Map<string, Step> {
  const steps = new Map<string, Step>();
  const unfinished = run.status === "running" ? "running" : "interrupted";
  const end = run.seconds ?? run.events.at(-1)?.at ?? 0;
  function stepOf(name: string): Step {
    const blank = { start: null, seconds: 0, rows: null, reason: null, error: null, sql: null };
    const step = steps.get(name) ?? { name, status: unfinished, ...blank };
    steps.set(name, step);
    return step;
  }

  for (const entry of run.events) {
    if (entry.event === "started") {
      const step = stepOf(entry.recipe);
      step.start ??= entry.at;
      step.seconds = Math.max(0, end - step.start);
      step.reason = entry.reason ?? null;
    } else if (entry.event === "progress") {
      for (const [name, rows] of Object.entries(entry.moved ?? {})) stepOf(name).rows = rows || null;
    } else if (entry.event === "finished") {
      const step = stepOf(entry.recipe);
      step.status = entry.status;
      step.seconds = entry.at - (step.start ?? entry.at);
      step.rows = entry.rows ?? null;
      step.error = entry.error ?? null;
    }
  }
  for (const { name, status, seconds, reason, error, sql, outputs } of run.recipes)
    Object.assign(stepOf(name), {
      status,
      seconds,
      rows: outputs?.[0]?.rows ?? null,
      reason: reason ?? null,
      error: error ?? null,
      sql: sql ?? null,
    });
  return new Map([...steps].sort(([, a], [, b]) => Number(a.start === null) - Number(b.start === null)));
}

export function progressOf(run: Run): { done: number; of: number } | undefined {
  return run.events.filter((entry) => entry.event === "progress").at(-1);
}

/** "3 built, 1 failed". */
export function countsText({ counts }: RunSummary): string {
  return Object.entries(counts)
    .map(([status, count]) => `${count} ${status}`)
    .join(", ");
}
