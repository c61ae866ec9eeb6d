// Small signs of state.
import type { ComponentChildren } from "preact";
import type { Loaded } from "../hooks";
import { ErrorBox } from "./ErrorBox";

export type Tone = "plain" | "good" | "warn" | "bad" | "info" | "accent";

export function Badge({ tone = "plain", title, children }: { tone?: Tone; title?: string; children: ComponentChildren }) {
  return <span class="badge" data-tone={tone} title={title}>{children}</span>;
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return <div class="empty"><strong>{title}</strong>{children && <div>{children}</div>}</div>;
}

/** Shows only after a moment, so that a quick answer causes no flicker. */
export function Loading({ children = "Loading…" }: { children?: ComponentChildren }) {
  return <div class="loading" role="status"><span class="spinner" />{children}</div>;
}

/** What `useGet` has so far: its error, its data, or a sign that it is loading. */
export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children: (data: T) => ComponentChildren }) {
  const { data, error, reload } = loaded;
  return <><ErrorBox error={error} onRetry={reload} />{data === undefined ? !error && <Loading /> : children(data)}</>;
}

const MOD = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";

/** `keys` is like "Mod Enter". */
export function Keys({ keys }: { keys: string }) {
  return <span class="keys">{keys.split(" ").map((key) => <kbd key={key}>{key === "Mod" ? MOD : key}</kbd>)}</span>;
}
