// The address bar as state. A plain <a href="/runs/3"> moves within the app.
import { useEffect, useState } from "preact/hooks";
import { useWindowEvent } from "./hooks";

const MOVED = "roux:moved";

export function navigate(address: string, { replace = false } = {}): void {
  history[replace ? "replaceState" : "pushState"](null, "", address);
  dispatchEvent(new Event(MOVED));
}

export function useLocation(): URL {
  const [, setHref] = useState(location.href);
  useWindowEvent("popstate", () => setHref(location.href));
  useWindowEvent(MOVED, () => setHref(location.href));
  return new URL(location.href);
}

/** A file's path as part of an address. */
export function encodePath(path: string): string {
  return path.split("/").map(encodeURIComponent).join("/");
}

export function decodePath(path: string): string {
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Roux`;
  }, [title]);
}

export function followLink(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest("a[href]:not([target], [download])") : null;
  const address = link?.getAttribute("href") ?? "";
  const isPlain = !(event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey);
  if (!isPlain || !/^(\?|\/(?![/\\]|api\/))/.test(address)) return;
  event.preventDefault();
  navigate(address);
}
