// A notebook's file while it is open: what it held when last read or saved, and the edits since.
import { ApiError, type Problem, api, problemOf } from "../api";
import { type Block, combined, counterpart, isCell, isSame, nextId } from "./blocks";
import type { Notebook, Place } from "./schema";
import { Store } from "./store";

interface State {
  /** Undefined until it has been read. */
  version?: string;
  saved: Block[];
  blocks: Block[];
  /** Why it does not parse. Its whole text is then the one block. */
  fault?: Problem;
  /** What is on disk now, if that is not what the edits were made to. */
  rival?: Notebook;
  readError?: Problem;
  /** With the block at fault, if one is. */
  saveError?: { problem: Problem; id?: number };
}

const CONFLICT = 409;

export class Draft extends Store<State> {
  /** Of prose, by its text. */
  readonly html = new Map<string, string>();
  private places = new Map<number, Place | undefined>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(readonly path: string) {
    super({ saved: [], blocks: [] });
  }

  get isUnsaved(): boolean {
    const { saved, blocks } = this.state;
    return saved.length !== blocks.length || blocks.some((block, i) => !saved[i] || !isSame(block, saved[i]));
  }

  edit(blocks: Block[]): void {
    this.set({ blocks, saveError: undefined });
  }

  change(id: number, change: Partial<Block>): void {
    this.edit(this.state.blocks.map((block) => (block.id === id ? { ...block, ...change } : block)));
  }

  /** Takes up what is on disk, unless that would lose an edit. */
  check(): Promise<void> {
    return this.inTurn(() => this.compare());
  }

  /** Whether the file now holds the blocks. */
  save(): Promise<boolean> {
    return this.inTurn(async () => {
      if (!this.isUnsaved) return true;
      const { version, blocks } = this.state;
      try {
        const done = await this.write(this.path, version, blocks, this.places);
        this.places = new Map(blocks.map(({ id }, i) => [id, done.places[i]]));
        this.set({ version: this.state.fault ? "" : done.version, saved: blocks, saveError: undefined, rival: undefined });
        if (this.state.fault) await this.compare(done.version);
        return true;
      } catch (error) {
        if (error instanceof ApiError && error.status === CONFLICT) await this.compare();
        else this.blame(problemOf(error), blocks);
        return false;
      }
    });
  }

  /** Makes the edits anew in the rival. */
  combine(): void {
    const { rival, saved, blocks } = this.state;
    if (rival) this.edit(combined(saved, blocks, this.adopt(rival)));
  }

  /** Writes the blocks to a new file, whose path it gives, and lets go of the edits. */
  async setAside(): Promise<string> {
    const path = this.path.replace(/\.md$/, `-${new Date().toJSON().replace(/\D/g, "").slice(0, 14)}.md`);
    const { version } = await api.post<Notebook>("notebooks", { path });
    await this.write(path, version, this.state.blocks);
    this.edit(this.state.rival ? this.adopt(this.state.rival) : this.state.saved);
    return path;
  }

  /** So that a check never takes a save of this page's for someone else's. */
  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(work);
    this.queue = done;
    return done;
  }

  private write(path: string, version: string | undefined, blocks: Block[], places?: typeof this.places) {
    const spelt = ({ id, kind, name, options, text }: Block) => ({ kind, name, options, text, ...places?.get(id) });
    const content = this.state.fault ? { text: blocks[0]?.text } : { blocks: blocks.map(spelt) };
    return api.put<{ version: string; places: Place[] }>("notebook", { path, version, ...content });
  }

  /** A refusal that names no file has the number of a block for its line. */
  private blame(problem: Problem, blocks: Block[]): void {
    const id = problem.file ? undefined : blocks[(problem.line ?? 0) - 1]?.id;
    this.set({ saveError: { id, problem: id === undefined ? problem : { ...problem, line: null } } });
  }

  private async compare(justSaved?: string): Promise<void> {
    const { path } = this;
    try {
      const { version } = await api.get<Notebook>("notebook/version", { path });
      if (version === this.state.version) {
        if (this.state.rival ?? this.state.readError) this.set({ rival: undefined, readError: undefined });
      } else if (version !== this.state.rival?.version || !this.isUnsaved) {
        const notebook = await api.get<Notebook>("notebook", { path });
        if (!this.isUnsaved) this.edit(this.adopt(notebook));
        else this.set(notebook.version === justSaved ? { version: justSaved } : { rival: notebook });
      } else if (this.state.readError) {
        this.set({ readError: undefined });
      }
    } catch (error) {
      this.set({ readError: problemOf(error) });
    }
  }

  /** Blocks that were there before keep their ids, and so their editors and results. */
  private adopt({ version, blocks, text, fault }: Notebook): Block[] {
    const unclaimed = new Set(this.state.saved);
    this.places = new Map();
    const saved = blocks.map(({ kind, name = "", options = {}, text, html, line, last_line }) => {
      const block = { id: nextId(), kind, name, options, text };
      const known = counterpart(block, unclaimed);
      if (known && unclaimed.delete(known)) block.id = known.id;
      if (!isCell(block)) this.html.set(text, html ?? "");
      this.places.set(block.id, { line, last_line });
      return block;
    });
    if (text !== undefined) saved.push({ id: nextId(), kind: "prose", name: "", options: {}, text });
    this.set({ version, saved, fault, rival: undefined, readError: undefined });
    return saved;
  }
}

/** Those with edits stay here when their screen is left, as by the browser's Back button. */
const drafts = new Map<string, Draft>();
const keyOf = (user: string, path: string) => JSON.stringify([user, path]);

export function openDraft(user: string, path: string): Draft {
  const kept = drafts.get(keyOf(user, path));
  const draft = kept?.isUnsaved ? kept : new Draft(path);
  drafts.set(keyOf(user, path), draft);
  return draft;
}

export const hasUnsavedDraft = (user: string, path: string) => drafts.get(keyOf(user, path))?.isUnsaved ?? false;

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some((draft) => draft.isUnsaved)) event.preventDefault();
});
