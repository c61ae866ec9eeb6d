// What the user does to a notebook's blocks, and where the focus goes next.
import type { EditorHandle } from "../editor/Editor";
import { type Block, type Kind, freeName, inserted, isCell, newBlock, renamed } from "./blocks";
import type { Draft } from "./draft";
import type { Runner } from "./runner";
import { Store } from "./store";

/** Each request is a new object. */
export interface Focus {
  id: number;
  isEditing: boolean;
}

interface State {
  focus?: Focus;
  /** A line at the foot of the page. */
  remark?: { text: string; canUndo?: boolean };
}

export class Desk extends Store<State> {
  /** Of the cell that was last typed in, for the pane of tables. */
  editor: EditorHandle | null = null;
  private readonly removed: { block: Block; index: number }[] = [];

  constructor(readonly draft: Draft, readonly runner: Runner) {
    super({});
  }

  get blocks(): Block[] {
    return this.draft.state.blocks;
  }

  indexOf({ id }: { id: number }): number {
    return this.blocks.findIndex((block) => block.id === id);
  }

  focus(block: Block | undefined, isEditing = false): void {
    if (block) this.set({ focus: { id: block.id, isEditing } });
  }

  add(kind: Kind, index: number, text?: string): void {
    const block = newBlock(kind, this.blocks, index);
    this.draft.edit(inserted(this.blocks, index, { ...block, text: text ?? block.text }));
    this.focus(block, true);
  }

  move(block: Block, step: number): void {
    const index = this.indexOf(block) + step;
    if (!this.blocks[index]) return;
    this.draft.edit(inserted(this.blocks.filter(({ id }) => id !== block.id), index, block));
    this.focus(block);
  }

  remove(block: Block): void {
    const index = this.indexOf(block);
    this.removed.push({ block, index });
    this.draft.edit(this.blocks.filter(({ id }) => id !== block.id));
    this.focus(this.blocks[index] ?? this.blocks.at(-1));
    this.set({ remark: { text: `Deleted ${block.name || "the text"}.`, canUndo: true } });
  }

  restore(): void {
    const last = this.removed.pop();
    if (!last || this.indexOf(last.block) >= 0) return;
    const { block, index } = last;
    this.draft.edit(inserted(this.blocks, index, isCell(block) ? { ...block, name: freeName(block.name, this.blocks) } : block));
    this.focus(block);
    this.set({ remark: undefined });
  }

  rename(cell: Block, name: string): void {
    const word = new RegExp(`\\b${cell.name}\\b`, "i");
    const readers = this.blocks.filter(({ id, kind, text }) => id !== cell.id && ["sql", "lua"].includes(kind) && word.test(text));
    this.draft.edit(renamed(this.blocks, cell, name));
    if (readers.length > 0) this.set({ remark: { text: `${cell.name} is still named in ${readers.map((reader) => reader.name).join(", ")}.` } });
  }

  setOption(cell: Block, name: string, value: string | undefined): void {
    this.draft.change(cell.id, { options: { ...cell.options, [name]: value } });
  }

  run(block: Block): void {
    if (isCell(block)) this.runner.run(block);
    else this.focus(block);
  }

  runAndGoOn(block: Block): void {
    const next = this.indexOf(block) + 1;
    this.run(block);
    if (next < this.blocks.length) this.focus(this.blocks[next]);
    else this.add("sql", next);
  }

  /** A name from the pane of tables. With no cell to put it in, it starts one. */
  insert(text: string, table: string): void {
    if (this.editor) this.editor.insert(text);
    else this.add("sql", this.blocks.length, `SELECT ${text === table ? "*" : text} FROM ${table}`);
  }
}
