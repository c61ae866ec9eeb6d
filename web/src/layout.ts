// Sizes a chart to the page. Vega-Lite's own sizes are fixed, and small.
import type { Config } from "vega-lite";

const HEIGHT_PX = 300;
const MAX_BAND_PX = 110;
const AXIS_AND_LEGEND_PX = 220;
const CHARACTER_PX = 7;

interface Channel {
  field?: unknown;
  type?: string;
  timeUnit?: unknown;
}

/** The parts of a Vega-Lite spec that its size depends on. */
export interface Spec {
  data?: { values?: unknown };
  mark?: unknown;
  layer?: Spec[];
  encoding?: Partial<Record<string, Channel | null>>;
  width?: unknown;
  height?: unknown;
  autosize?: unknown;
}

export function rowsOf(spec: Spec): Partial<Record<string, unknown>>[] {
  return Array.isArray(spec.data?.values) ? (spec.data.values as Record<string, unknown>[]) : [];
}

function channelOf(spec: Spec, name: string): Channel | undefined {
  return spec.encoding?.[name] ?? spec.layer?.map((layer) => channelOf(layer, name)).find(Boolean);
}

function isDiscrete(channel: Channel | undefined): boolean {
  return channel?.type === "nominal" || channel?.type === "ordinal";
}

/** The labels along a discrete axis, where the rows alone tell. */
function labelsOf(spec: Spec, channel: Channel | undefined): string[] {
  if (!isDiscrete(channel) || typeof channel?.field !== "string" || channel.timeUnit) return [];
  const column = channel.field.replace(/\\(.)/g, "$1");
  return [...new Set(rowsOf(spec).map((row) => row[column]))].filter((value) => value !== undefined).map(String);
}

/** A single or layered view fills `room`, unless it has few bars. Others keep their size, and scroll. */
export function fit(spec: Spec, room: number): { sized: Spec; config: Config } {
  const isFaceted = ["row", "column", "facet"].some((name) => channelOf(spec, name));
  const hasOwnWidth = spec.width !== undefined && spec.width !== "container";
  if (!(spec.mark ?? spec.layer) || isFaceted || hasOwnWidth) return { sized: spec, config: {} };

  const labels = labelsOf(spec, channelOf(spec, "x"));
  const wanted = channelOf(spec, "x") || !channelOf(spec, "theta") ? labels.length * MAX_BAND_PX || room : HEIGHT_PX;
  const width = Math.min(room, wanted + AXIS_AND_LEGEND_PX);
  const band = Math.max(width - AXIS_AND_LEGEND_PX, width / 2) / labels.length;
  const labelsFit = labels.length > 0 && labels.every((label) => label.length * CHARACTER_PX < band);
  return {
    sized: { autosize: { type: "fit-x", contains: "padding" }, ...spec, width },
    config: {
      view: { continuousHeight: HEIGHT_PX },
      axisXDiscrete: labelsFit ? { labelAngle: 0 } : { labelAngle: -45, labelLimit: 140 },
    },
  };
}
