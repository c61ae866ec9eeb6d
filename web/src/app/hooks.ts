import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Problem, api, problemOf } from "./api";

/** For a callback that outlives the render that made it. */
export function useLatest<T>(value: T): { readonly current: T } {
  const ref = useRef(value);
  ref.current = value;
  return ref;
}

export interface Loaded<T> {
  /** Kept through a reload, even one that fails. */
  data?: T;
  error?: Problem;
  loading: boolean;
  reload: () => void;
}

/** Milliseconds from one answer to the next request; undefined for no more. */
type Poll<T> = number | ((data: T | undefined) => number | undefined);

/** GETs `path`, unless it is null, and again when it or `params` change. A hidden tab does not poll. */
export function useGet<T>(path: string | null, params?: object, poll?: Poll<T>): Loaded<T> {
  const key = JSON.stringify([path, params]);
  const [state, setState] = useState<{ key?: string; round?: number; data?: T; error?: Problem }>({});
  const [round, setRound] = useState(0);
  const reload = useCallback(() => setRound((n) => n + 1), []);

  useLayoutEffect(() => {
    if (path === null) return;
    const request = new AbortController();
    api.get<T>(path, params, request.signal).then(
      (data) => setState({ key, round, data }),
      (error: unknown) => {
        if (request.signal.aborted) return;
        setState((old) => ({ key, round, data: old.key === key ? old.data : undefined, error: problemOf(error) }));
      },
    );
    return () => request.abort();
  }, [key, round]);

  const { data, error } = state.key === key ? state : { data: undefined, error: undefined };
  const loading = path !== null && (state.key !== key || state.round !== round);
  const delay = typeof poll === "function" ? poll(data) : poll;

  useEffect(() => {
    if (loading || delay === undefined) return;
    const reloadIfSeen = () => document.hidden || reload();
    const timer = setTimeout(reloadIfSeen, delay);
    document.addEventListener("visibilitychange", reloadIfSeen);
    return () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", reloadIfSeen);
    };
  }, [loading, delay, state]);

  return { data, error, loading, reload };
}

export interface Action<T> {
  data?: T;
  error?: Problem;
  running: boolean;
  cancelled?: boolean;
  /** Cancels the one before. */
  run: (work: (signal: AbortSignal) => Promise<T>) => void;
  cancel: () => void;
}

/** Work that the user starts. It is cancelled when the component goes. */
export function useAction<T = unknown>(): Action<T> {
  const [state, setState] = useState<Omit<Action<T>, "run" | "cancel">>({ running: false });
  const current = useRef<AbortController | null>(null);
  useEffect(() => () => current.current?.abort(), []);

  function run(work: (signal: AbortSignal) => Promise<T>): void {
    current.current?.abort();
    const { signal } = (current.current = new AbortController());
    setState(({ data }) => ({ data, running: true }));
    work(signal).then(
      (data) => signal.aborted || setState({ data, running: false }),
      (error: unknown) => signal.aborted || setState({ error: problemOf(error), running: false }),
    );
  }

  function cancel(): void {
    current.current?.abort();
    setState({ running: false, cancelled: true });
  }

  return { ...state, run, cancel };
}

/** The time, in milliseconds, renewed at an interval. */
export function useNow(everyMs: number): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTick((n) => n + 1), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}

export function useWindowEvent(name: string, listener: (event: Event) => void): void {
  const latest = useLatest(listener);
  useLayoutEffect(() => {
    const listen = (event: Event) => latest.current(event);
    addEventListener(name, listen);
    return () => removeEventListener(name, listen);
  }, [name]);
}

/** A plain key such as "/", while the user is neither typing nor in a dialog. */
export function useKey(key: string, act: () => void): void {
  useWindowEvent("keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || event.key !== key || event.defaultPrevented) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest("input, textarea, select, dialog, .cm-editor")) return;
    event.preventDefault();
    act();
  });
}
