interface Window {
  /** Set by charts.ts. Draws a Vega-Lite spec, given as JSON. */
  rouxCreateView?: (container: HTMLElement, json: string) => Promise<{ finalize(): unknown }>;
}
