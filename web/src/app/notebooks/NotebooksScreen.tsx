// The list of notebooks, or the one that the address names.
import "./notebooks.css";
import { useState } from "preact/hooks";
import { api } from "../api";
import { useAction, useGet, useKey } from "../hooks";
import { encodePath, navigate, useTitle } from "../router";
import { useSession } from "../session";
import { Await, Badge, Button, Dialog, Empty, ErrorBox, formatCount } from "../ui";
import { NotebookEditor } from "./NotebookEditor";
import { Shelf } from "./Shelf";
import { hasUnsavedDraft } from "./draft";
import type { NotebookList } from "./schema";

const fileFor = (title: string) => `${title.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join("_") ?? "notebook"}.md`;

function NewNotebook({ onClose }: { onClose: () => void }) {
  const [title, setTitle] = useState("");
  const [typedPath, setTypedPath] = useState<string>();
  const creation = useAction();

  function create(event: Event): void {
    const path = (typedPath ?? fileFor(title)).trim().replace(/(\.md)?$/, ".md");
    event.preventDefault();
    creation.run(() => api.post("notebooks", { path, title: title.trim() }).then(() => navigate(`/notebooks/${encodePath(path)}`)));
  }

  return (
    <Dialog title="New notebook" onClose={onClose}>
      <form class="fields" onSubmit={create}>
        <label class="field">Title <input name="title" autocomplete="off" required value={title} onInput={(event) => setTitle(event.currentTarget.value)} /></label>
        <label class="field">
          File
          <input name="path" autocomplete="off" spellcheck={false} required value={typedPath ?? fileFor(title)} onInput={(event) => setTypedPath(event.currentTarget.value)} />
          <small>In the flow's folder. It may have folders of its own, as in reports/sales.md.</small>
        </label>
        <ErrorBox error={creation.error} />
        <Button type="submit" kind="primary" busy={creation.running}>Create</Button>
      </form>
    </Dialog>
  );
}

function Notebooks() {
  const list = useGet<NotebookList>("notebooks");
  const { user } = useSession();
  const [isCreating, setCreating] = useState(false);
  useTitle("Notebooks");
  useKey("n", () => setCreating(true));

  const marks = ({ path, n_cells = 0, n_tiles, is_broken }: NotebookList["notebooks"][number]) => (
    <>
      {hasUnsavedDraft(user, path) && <Badge tone="warn">not saved</Badge>}
      {n_tiles > 0 && <Badge tone="accent">dashboard</Badge>}
      {is_broken ? <Badge tone="bad">needs mending</Badge> : formatCount(n_cells, "cell")}
    </>
  );
  return (
    <div class="page">
      <header class="toolbar"><h1>Notebooks</h1><span class="spacer" /><Button kind="primary" icon="plus" onClick={() => setCreating(true)}>New notebook</Button></header>
      <Await loaded={list}>
        {(data) => data.notebooks.length > 0 ? <Shelf list={data} screen="/notebooks" marks={marks} /> : (
          <Empty title="No notebooks yet">A notebook is a Markdown file in the flow's folder, with SQL, charts and text.</Empty>
        )}
      </Await>
      {isCreating && <NewNotebook onClose={() => setCreating(false)} />}
    </div>
  );
}

export function NotebooksScreen({ rest }: { rest: string }) {
  return rest ? <NotebookEditor key={rest} path={rest} /> : <Notebooks />;
}
