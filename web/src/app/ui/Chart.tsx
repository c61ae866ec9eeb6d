// A Vega-Lite chart, drawn as in an exported notebook. Vega is fetched when the first is shown.
import { useEffect, useRef, useState } from "preact/hooks";
import { type Problem, problemOf } from "../api";
import { useTheme } from "../theme";
import { ErrorBox } from "./ErrorBox";

const SETTLE_MS = 120;

let loading: Promise<unknown> | undefined;

async function draw(container: HTMLElement, json: string) {
  await (loading ??= new Promise((settle) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "/charts.js", onload: settle, onerror: settle }));
  }));
  if (window.rouxCreateView) return window.rouxCreateView(container, json);
  loading = undefined;
  throw new Error("the chart library could not be loaded");
}

/** `spec` holds its data. */
export function Chart({ spec }: { spec: object }) {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  const [outcome, setOutcome] = useState<{ state: string; error?: Problem }>();
  const json = JSON.stringify(spec);

  useEffect(() => {
    let timer: number | undefined;
    const measure = () => setWidth(holder.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(() => {
      clearTimeout(timer);
      timer = window.setTimeout(measure, SETTLE_MS);
    });
    measure();
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);

  useEffect(() => {
    if (!holder.current || width === 0) return;
    const drawing = draw(holder.current, json);
    drawing.then(() => setOutcome({ state: "drawn" }), (error: unknown) => setOutcome({ state: "failed", error: problemOf(error) }));
    return () => void drawing.then((view) => view.finalize(), () => undefined);
  }, [json, width, useTheme()]);

  return <figure class="chart" data-state={outcome?.state}><ErrorBox error={outcome?.error} /><div ref={holder} /></figure>;
}
