// How charts look unless their spec says otherwise. The colours are the style sheet's.
import type { Config } from "vega-lite";

const NARROW_PX = 560;

const PALETTE = [
  "#4679b8", "#e8963a", "#4fa58f", "#d1605e", "#9579c0",
  "#97a0ab", "#d9bd4a", "#6fbbd9", "#d987b5", "#96705b",
];

export function theme(container: HTMLElement, width: number): Config {
  const style = getComputedStyle(container);
  const text = style.getPropertyValue("--text");
  const muted = style.getPropertyValue("--muted");
  const line = style.getPropertyValue("--line");
  const labels = { labelColor: muted, labelFontSize: 12, titleColor: text, titleFontSize: 12, titleFontWeight: 600 } as const;
  const narrowLegend = { orient: "bottom", columns: 2, labelLimit: width / 2 - 60 } as const;
  return {
    background: "transparent",
    font: style.fontFamily,
    view: { stroke: null },
    mark: { color: PALETTE[0], tooltip: true },
    text: { color: text },
    rule: { color: muted },
    range: { category: PALETTE },
    title: { color: text, subtitleColor: muted, fontSize: 15, fontWeight: 600, anchor: "start", offset: 14 },
    axis: { ...labels, domainColor: line, gridColor: line, tickColor: line, labelPadding: 4, titlePadding: 10 },
    header: labels,
    legend: { ...labels, ...(width < NARROW_PX ? narrowLegend : {}) },
  };
}
