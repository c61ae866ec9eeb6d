// Text between cells: Markdown while it is edited, and rendered otherwise.
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { api } from "../api";
import { Editor } from "../editor/Editor";
import { useAction } from "../hooks";
import { Button } from "../ui";
import type { BlockProps } from "./BlockList";
import { BlockButtons } from "./CellHeader";
import { Prose } from "./Prose";
import { editorKeys } from "./keys";

export function ProseBlock({ desk, block, focus, wasNear }: BlockProps & { wasNear: boolean }) {
  const { text } = block;
  const [isEditing, setEditing] = useState(false);
  const rendering = useAction();
  const html = desk.draft.html.get(text);
  const edit = () => desk.focus(block, true);

  useLayoutEffect(() => setEditing(focus?.isEditing ?? false), [focus]);
  useEffect(() => {
    if (isEditing || html !== undefined) return;
    rendering.run(async (signal) => desk.draft.html.set(text, (await api.post<{ html: string }>("notebook/prose", { text }, signal)).html));
  }, [isEditing, text]);

  return (
    <div class={isEditing ? "card text-block" : "text-block"} onDblClick={isEditing ? undefined : edit}>
      {wasNear && (
        <span class="block-tools">
          <Button kind="quiet" small onClick={() => desk.focus(block, !isEditing)}>{isEditing ? "Done" : "Edit"}</Button>
          <BlockButtons desk={desk} block={block} />
        </span>
      )}
      {isEditing ? (
        <Editor language="markdown" label="Text, in Markdown" placeholder="Markdown" value={text} autoFocus keys={editorKeys(desk, block)}
          onChange={(changed) => desk.draft.change(block.id, { text: changed })} onRun={() => desk.run(block)} />
      ) : html ? <Prose html={html} /> : <p class="prose plain muted">{text.trim() || "Double-click to write."}</p>}
    </div>
  );
}
