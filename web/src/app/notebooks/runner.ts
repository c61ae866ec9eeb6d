// Running a draft's cells, one request after another, and what each cell has to show.
import { ApiError, type Problem, api, problemOf } from "../api";
import { type Block, isCell } from "./blocks";
import type { Draft } from "./draft";
import type { Failure, Result, Runs, Snapshot } from "./schema";
import { Store } from "./store";

/** With the text that the cell had then, and whether the fault is in it. */
export type CellFailure = Failure & { text: string; isOwn: boolean };

export interface Outcome {
  state?: Snapshot["state"];
  result?: Result;
  /** The cell's text when the result was known to be its own. */
  text?: string;
  /** A role's run is not saved, so no snapshot may replace it. */
  isUnsaved?: boolean;
  /** The round in which it was last asked for. */
  round?: number;
  failure?: CellFailure;
}

interface State {
  outcomes: ReadonlyMap<number, Outcome>;
  /** The ids of cells that are running, or waiting to. */
  busy: ReadonlySet<number>;
  /** Counts runs and saves, after which any snapshot may be out of date. */
  round: number;
  error?: Problem;
  notices: string[];
}

export class Runner extends Store<State> {
  private queue = Promise.resolve();
  private requests = new AbortController();
  private waiting: Block[][] = [];

  constructor(private readonly draft: Draft, private readonly isOwner: boolean) {
    super({ outcomes: new Map(), busy: new Set(), round: 0, notices: [] });
  }

  /** One cell, or all. */
  run(cell?: Block): void {
    const cells = cell ? [cell] : this.draft.state.blocks.filter(isCell);
    if (cell && this.waiting.slice(1).some((others) => others.some(({ id }) => id === cell.id))) return;
    const { signal } = this.requests;
    this.setWaiting([...this.waiting, cells]);
    this.queue = this.queue.then(async () => {
      try {
        if (!signal.aborted && (await this.draft.save())) await this.request(cell?.id, signal);
      } catch (error) {
        if (!signal.aborted) this.set({ error: problemOf(error) });
        if (error instanceof ApiError && error.status === 409) void this.draft.check();
      }
      this.setWaiting(this.waiting.filter((others) => others !== cells));
      if (signal.aborted || this.state.error) this.nextRound();
    });
  }

  cancel(): void {
    this.requests.abort();
    this.requests = new AbortController();
  }

  nextRound(): void {
    this.set({ round: this.state.round + 1 });
  }

  /** Reads a cell's snapshot, unless that has been done in this round. */
  async look(id: number): Promise<void> {
    const { round, outcomes } = this.state;
    const cell = this.draft.state.saved.find((block) => block.id === id);
    if (!cell || outcomes.get(id)?.isUnsaved || outcomes.get(id)?.round === round) return;
    this.note(id, { round });
    try {
      const { state, result } = await api.get<Snapshot>("notebook/snapshot", { path: this.draft.path, cell: cell.name });
      if (this.state.outcomes.get(id)?.round === round) this.note(id, { state, result, text: cell.text });
    } catch (error) {
      // A cell that has just left the file is about to leave the page.
      if (!(error instanceof ApiError && error.status === 400)) this.set({ error: problemOf(error) });
    }
  }

  private setWaiting(waiting: Block[][]): void {
    this.waiting = waiting;
    this.set({ busy: new Set(waiting.flat().map(({ id }) => id)) });
  }

  private note(id: number, change: Outcome): void {
    const { outcomes } = this.state;
    this.set({ outcomes: new Map(outcomes).set(id, { ...outcomes.get(id), ...change }) });
  }

  private async request(id: number | undefined, signal: AbortSignal): Promise<void> {
    const { version, saved } = this.draft.state;
    const cells = id === undefined ? undefined : saved.filter((block) => block.id === id).map(({ name }) => name);
    this.set({ error: undefined, notices: [] });
    if (cells?.length === 0) return;
    const runs = await api.post<Runs>("notebook/run", { path: this.draft.path, version, cells }, signal);
    const round = this.state.round + 1;
    this.set({ round, notices: runs.notices });
    const named = new Map(saved.map((block) => [block.name, block]));
    for (const { name, result, failure } of runs.cells) {
      for (const cell of [named.get(name), named.get(failure?.cell ?? "")]) {
        if (!cell || !isCell(cell)) continue;
        const shown = result && { state: "saved" as const, result, round, text: cell.text, isUnsaved: !this.isOwner };
        this.note(cell.id, { ...shown, failure: failure && { ...failure, text: cell.text, isOwn: failure.cell === cell.name } });
      }
    }
  }
}
