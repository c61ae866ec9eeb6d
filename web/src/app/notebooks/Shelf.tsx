// Links to notebooks, or to their dashboards.
import "./shelf.css";
import type { ComponentChildren } from "preact";
import { encodePath } from "../router";
import type { NotebookList } from "./schema";

interface Props {
  list: NotebookList;
  screen: string;
  marks: (notebook: NotebookList["notebooks"][number]) => ComponentChildren;
}

export function Shelf({ list, screen, marks }: Props) {
  return (
    <>
      <ul class="card shelf">
        {list.notebooks.map((notebook) => (
          <li key={notebook.path}>
            <a href={`${screen}/${encodePath(notebook.path)}`}><strong>{notebook.title}</strong>{notebook.path !== notebook.title && <code>{notebook.path}</code>}<span>{marks(notebook)}</span></a>
          </li>
        ))}
      </ul>
      {list.has_more && <p class="muted">The flow's folder is too large to be searched whole, so there may be more.</p>}
    </>
  );
}
