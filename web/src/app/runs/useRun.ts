import { useEffect, useState } from "preact/hooks";
import { ApiError, type Problem, api, problemOf } from "../api";
import type { Run } from "./run";

const POLL_MS = 500;
const RETRY_MS = 3000;

/** A run, kept up to date until it ends. Each request fetches only the journal's new lines. */
export function useRun(number: number | null): { run?: Run; error?: Problem } {
  const [state, setState] = useState<{ number?: number; run?: Run; error?: Problem }>({});

  useEffect(() => {
    if (number === null) return;
    const following = new AbortController();
    const pause = (ms: number) => new Promise((resume) => setTimeout(resume, ms));
    const follow = async () => {
      let run: Run | undefined;
      while (!following.signal.aborted && (run?.status ?? "running") === "running") {
        try {
          if (!run || !document.hidden) {
            const news = await api.get<Run>(`runs/${number}`, { from: run?.next }, following.signal);
            run = { ...news, events: [...(run?.events ?? []), ...news.events] };
            setState({ number, run });
          }
          await pause(POLL_MS);
        } catch (error) {
          if (!(error instanceof ApiError)) return;
          setState({ number, run, error: problemOf(error) });
          await pause(RETRY_MS);
        }
      }
    };
    void follow();
    return () => following.abort();
  }, [number]);

  return state.number === number ? state : {};
}
