import { useLayoutEffect, useState } from "preact/hooks";

/** State that lives outside components, and is replaced rather than changed. */
export class Store<T> {
  private readonly listeners = new Set<(state: T) => void>();

  constructor(public state: T) {}

  set(change: Partial<T>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.listeners) listener(this.state);
  }

  listen(listener: (state: T) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setState] = useState(store.state);
  useLayoutEffect(() => store.listen(setState), [store]);
  return store.state;
}
