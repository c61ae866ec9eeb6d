// Sizes a chart to the page. Vega-Lite's own sizes are fixed, and small.
import type { Config } from "vega-lite";

const HEIGHT_PX = 300;
const MAX_BAND_PX = 110;
const AXIS_AND_LEGEND_PX = 220;
const TICK_PX = 90;
const LINE_PX = 12;
const CHARACTER_PX = 7;
const DATE_CHARACTERS = 12;

interface Channel {
  type?: string;
  bin?: unknown;
  timeUnit?: unknown;
}

/** The parts of a Vega-Lite spec that its size depends on. */
export interface Spec {
  data?: { values?: unknown };
  mark?: unknown;
  layer?: Spec[];
  encoding?: Partial<Record<string, Channel | null>>;
  width?: unknown;
  resolve?: unknown;
  autosize?: unknown;
}

function channelOf(spec: Spec, name: string): Channel | undefined {
  return spec.encoding?.[name] ?? spec.layer?.map((layer) => channelOf(layer, name)).find(Boolean);
}

/** Whether it is one plot that leaves its width open. Others keep their size, and scroll. */
export function isFluid(spec: Spec): boolean {
  const isFaceted = ["row", "column", "facet"].some((name) => channelOf(spec, name));
  return Boolean(spec.mark ?? spec.layer) && !isFaceted && (spec.width ?? "container") === "container";
}

export function hasLabelledBands(spec: Spec): boolean {
  const type = channelOf(spec, "x")?.type ?? "";
  return ["nominal", "ordinal"].includes(type) && !spec.resolve;
}

/** Level if there is room, else slanted, else upright; only then are any left out. */
function labelStyle(labels: unknown[], bandPx: number): Config["axisXDiscrete"] {
  const lengthOf = (label: unknown) => (label instanceof Date ? DATE_CHARACTERS : String(label).length);
  if (labels.every((label) => lengthOf(label) * CHARACTER_PX < bandPx)) return { labelAngle: 0 };
  if (bandPx > 2 * LINE_PX) return { labelAngle: -45, labelLimit: 140 };
  return { labelOverlap: bandPx < LINE_PX, labelSeparation: LINE_PX / 2, labelLimit: 140 };
}

/** Fills `room`, unless there are few bands along the x axis: `labels` has theirs. */
export function fit(spec: Spec, room: number, labels: unknown[]): { sized: Spec; config: Config } {
  const isRound = channelOf(spec, "theta") && !channelOf(spec, "x");
  const wanted = isRound ? HEIGHT_PX : labels.length * MAX_BAND_PX || room;
  const width = Math.min(room, wanted + AXIS_AND_LEGEND_PX);
  const plot = Math.max(width - AXIS_AND_LEGEND_PX, width * 0.7);
  const ticks = { tickCount: Math.ceil(plot / TICK_PX) };
  return {
    sized: { autosize: { type: "fit-x", contains: "padding" }, ...spec, width },
    config: {
      view: { continuousHeight: HEIGHT_PX },
      axisXDiscrete: labelStyle(labels, plot / labels.length),
      axisXQuantitative: channelOf(spec, "x")?.bin ? {} : ticks,
      axisXTemporal: channelOf(spec, "x")?.timeUnit ? {} : ticks,
    },
  };
}
