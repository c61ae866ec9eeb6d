// The keys of a block that has the focus itself, as after Esc, and those of its editor.
import type { Block } from "./blocks";
import type { Desk } from "./desk";

export const NOTEBOOK_SHORTCUTS: [keys: string, effect: string][] = [
  ["Mod S", "Save"],
  ["Shift Enter", "Run, and go to the next"],
  ["Alt Enter", "Run, and add a cell"],
  ["Mod Shift Enter", "Run all"],
  ["Esc", "Select the cell"],
  ["Enter", "Edit it"],
  ["↑ ↓", "Select another"],
  ["Alt ↑ ↓", "Move it"],
  ["A", "Add SQL above"],
  ["B", "Add SQL below"],
  ["C", "Add a chart below"],
  ["M", "Add text below"],
  ["D D", "Delete it"],
  ["Z", "Undo a deletion"],
  ["I I", "Cancel the run"],
];

export function editorKeys(desk: Desk, block: Block): Record<string, () => void> {
  return {
    Escape: () => desk.focus(block),
    "Shift-Enter": () => desk.runAndGoOn(block),
    "Alt-Enter": () => {
      desk.run(block);
      desk.add("sql", desk.indexOf(block) + 1);
    },
  };
}

let lastPress: KeyboardEvent | undefined;

function nameOf(event: KeyboardEvent): string {
  const isSecond = lastPress?.key === event.key && lastPress.target === event.target && !event.repeat;
  lastPress = event;
  if (isSecond && /^[di]$/.test(event.key)) return event.key.repeat(2);
  const held = [(event.ctrlKey || event.metaKey) && "Mod", event.altKey && "Alt", event.shiftKey && "Shift"];
  return [...held.filter(Boolean), event.key].join("-");
}

export function pressKey(desk: Desk, block: Block, event: KeyboardEvent): void {
  const index = desk.indexOf(block);
  const select = (step: number) => () => desk.focus(desk.blocks[index + step]);
  const keys: Partial<Record<string, () => void>> = {
    ...editorKeys(desk, block),
    "Mod-Enter": () => desk.run(block),
    Enter: () => desk.focus(block, true),
    ArrowUp: select(-1),
    ArrowDown: select(1),
    k: select(-1),
    j: select(1),
    "Alt-ArrowUp": () => desk.move(block, -1),
    "Alt-ArrowDown": () => desk.move(block, 1),
    a: () => desk.add("sql", index),
    b: () => desk.add("sql", index + 1),
    c: () => desk.add("chart", index + 1),
    m: () => desk.add("prose", index + 1),
    dd: () => desk.remove(block),
    ii: () => desk.runner.cancel(),
  };
  const act = keys[nameOf(event)];
  if (act) event.preventDefault();
  act?.();
}
