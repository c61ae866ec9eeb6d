// A notebook as a list of blocks, and the edits that concern more than one. A block never changes;
// an edit makes another with the same id.

export type Kind = "prose" | "sql" | "lua" | "chart";

export interface Block {
  id: number;
  kind: Kind;
  /** Empty for prose. */
  name: string;
  options: Partial<Record<string, string>>;
  text: string;
}

const NAME = /^[a-z][a-z0-9_]*$/;

let lastId = 0;
export const nextId = () => ++lastId;

export const isCell = (block: Block) => block.kind !== "prose";
export const givesRows = (block: Block) => block.kind === "sql" || block.kind === "lua";

export function isSame(a: Block, b: Block): boolean {
  const hasSameOptions = () => Object.keys({ ...a.options, ...b.options }).every((key) => a.options[key] === b.options[key]);
  return a === b || (a.kind === b.kind && a.name === b.name && a.text === b.text && hasSameOptions());
}

/** The block's counterpart in another reading of the file: a cell by its name, prose by its text. */
export function counterpart(block: Block, among: Iterable<Block>): Block | undefined {
  return [...among].find((other) => other.name === block.name && (isCell(block) || other.text === block.text));
}

export function freeName(stem: string, blocks: Block[]): string {
  const taken = new Set(blocks.map((block) => block.name));
  let name = stem;
  for (let n = 2; taken.has(name); n++) name = `${stem}_${String(n)}`;
  return name;
}

export function faultOfName(name: string, others: Block[]): string | undefined {
  if (!NAME.test(name)) return "Start with a letter, and use only a–z, 0–9 and _.";
  return others.some((other) => other.name === name) ? "Another cell has that name." : undefined;
}

/** A chart starts on the nearest cell above it that gives rows. */
export function newBlock(kind: Kind, blocks: Block[], index: number): Block {
  const block = { id: nextId(), kind, name: "", options: {}, text: "" };
  if (kind === "prose") return block;
  if (kind !== "chart") return { ...block, name: freeName(kind === "sql" ? "query" : "script", blocks) };
  const data = (blocks.slice(0, index).filter(givesRows).at(-1) ?? blocks.find(givesRows))?.name;
  const name = freeName(data ? `${data}_chart` : "chart", blocks);
  return { ...block, name, options: { data }, text: '{\n  "mark": "bar"\n}' };
}

/** Charts follow the cell that they draw. Code is left alone, where a word may mean many things. */
export function renamed(blocks: Block[], cell: Block, name: string): Block[] {
  return blocks.map((block) => {
    if (block.id === cell.id) return { ...block, name };
    return block.options.data === cell.name ? { ...block, options: { ...block.options, data: name } } : block;
  });
}

export function inserted(blocks: Block[], index: number, block: Block): Block[] {
  return [...blocks.slice(0, index), block, ...blocks.slice(index)];
}

/**
 * Their blocks with my changes to `base` made in them; all three share ids. Where both changed a
 * block, mine follows theirs, and an edit wins over a deletion.
 */
export function combined(base: Block[], mine: Block[], theirs: Block[]): Block[] {
  const isUntouched = (block: Block) => base.some((old) => old.id === block.id && isSame(old, block));
  const rank = (block: Block) => mine.findIndex((own) => own.id === block.id);
  let all = theirs.filter((block) => rank(block) >= 0 || !isUntouched(block));

  const ranks = base.map(rank).filter((place) => place >= 0);
  if (ranks.some((place, i) => place < (ranks[i - 1] ?? 0))) {
    const inMyOrder = all.filter((block) => rank(block) >= 0).sort((a, b) => rank(a) - rank(b));
    all = all.map((block) => (rank(block) >= 0 ? (inMyOrder.shift() ?? block) : block));
  }

  let place = -1;
  for (const own of mine) {
    const index = all.findIndex((block) => block.id === own.id);
    const other = all[index];
    if (other) place = index;
    if (isUntouched(own) || (other && isSame(own, other))) continue;
    if (other && isUntouched(other)) all.splice(place--, 1);
    const isTaken = isCell(own) && all.some((block) => block.name === own.name);
    const id = other && !isUntouched(other) ? nextId() : own.id;
    all = inserted(all, ++place, { ...own, id, name: isTaken ? freeName(`${own.name}_mine`, [...all, ...mine]) : own.name });
  }
  return all;
}
