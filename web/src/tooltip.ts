// The one tooltip of a page. It is built from text nodes, so a value can hold anything.

const GAP_PX = 14;

const box = document.createElement("dl");
box.className = "tooltip";

function element(tag: "dt" | "dd", value: unknown): HTMLElement {
  const node = document.createElement(tag);
  node.textContent = typeof value === "string" ? value : JSON.stringify(value);
  return node;
}

/** Beside the pointer, on whichever side has room. */
function place(pointer: number, size: number, limit: number): string {
  const after = pointer + GAP_PX;
  return `${String(after + size <= limit ? after : Math.max(pointer - GAP_PX - size, 0))}px`;
}

export function showTooltip(_handler: unknown, event: MouseEvent, _item: unknown, value: unknown): void {
  if (value === null || value === undefined || value === "") {
    box.remove();
    return;
  }
  const fields = typeof value === "object" && !(value instanceof Date) ? Object.entries(value) : [["", value]];
  box.replaceChildren(...fields.flatMap(([name, shown]) => [element("dt", name), element("dd", shown)]));
  document.body.append(box);
  box.style.left = place(event.clientX, box.offsetWidth, document.documentElement.clientWidth);
  box.style.top = place(event.clientY, box.offsetHeight, document.documentElement.clientHeight);
}
