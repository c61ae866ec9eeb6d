// Draws the charts of an exported notebook: each <figure class="chart"> holds a Vega-Lite spec.
import { type Loader, View, type ViewOptions, mergeConfig, parse } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { type Config, type TopLevelSpec, compile } from "vega-lite";
import { type Spec, fit, hasLabelledBands, isFluid } from "./layout";
import { theme } from "./theme";
import { showTooltip } from "./tooltip";

/** Past this, an element for each mark makes the page slow. */
const MAX_SVG_ROWS = 5000;
const SETTLE_MS = 150;
const TIME_OF_DAY = /\d{4}-\d\d-\d\d[T ](?!00:00:00)\d\d:\d\d/;

const refuse = () => Promise.reject(new Error("a chart loads nothing"));

/** All that a chart may do with an address is link to a web page. */
const loader: Loader = {
  load: refuse,
  http: refuse,
  file: refuse,
  sanitize: (uri, options) =>
    options.context === "href" && /^https?:\/\//i.test(uri)
      ? Promise.resolve({ href: uri, target: "_blank", rel: "noopener noreferrer" })
      : refuse(),
};

async function run(spec: Spec, config: Config, options: ViewOptions): Promise<View> {
  // Expressions are interpreted, since the page's policy lets no text become code.
  const runtime = parse(compile(spec as TopLevelSpec, { config }).spec, undefined, { ast: true });
  const view = new View(runtime, { ...options, expr: expressionInterpreter, loader });
  let failure: unknown;
  Object.assign(view, { error: (error: unknown) => (failure ??= error) }); // Vega would only log it
  await view.runAsync();
  if (failure instanceof Error) throw failure;
  return view;
}

/** Only a run can tell, since a transform may make or drop them. */
async function bandLabels(spec: Spec): Promise<unknown[]> {
  if (!hasLabelledBands(spec)) return [];
  const view = await run(spec, {}, { renderer: "none" });
  view.finalize();
  return (view.scale("x") as { domain(): unknown[] }).domain();
}

async function createView(container: HTMLElement, json: string): Promise<View> {
  const spec = JSON.parse(json) as Spec;
  const room = container.clientWidth;
  const { sized, config } = isFluid(spec) ? fit(spec, room, await bandLabels(spec)) : { sized: spec, config: {} };
  const timeFormat = TIME_OF_DAY.test(json) ? "%Y-%m-%d %H:%M:%S" : "%Y-%m-%d";
  const merged = mergeConfig(theme(container, room) as never, config as never) as Config;
  const isLarge = Array.isArray(spec.data?.values) && spec.data.values.length > MAX_SVG_ROWS;
  const renderer = isLarge ? "canvas" : "svg";
  return run(sized, { ...merged, timeFormat }, { container, renderer, tooltip: showTooltip, hover: true });
}

/** Draws a figure, and again when its width or the colours change. */
function keepDrawn(figure: HTMLElement): void {
  const json = figure.querySelector("script")?.textContent ?? "";
  const holder = figure.appendChild(document.createElement("div"));
  let view: View | undefined;
  let drawnWidth = 0;
  let timer: number | undefined;

  async function draw(): Promise<void> {
    drawnWidth = figure.clientWidth;
    view?.finalize();
    try {
      view = await createView(holder, json);
      figure.dataset.state = "drawn";
    } catch (error) {
      holder.textContent = `This chart could not be drawn: ${error instanceof Error ? error.message : String(error)}`;
      figure.dataset.state = "failed";
    }
  }

  void draw();
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => void draw());
  addEventListener("resize", () => {
    clearTimeout(timer);
    if (figure.clientWidth !== drawnWidth) timer = window.setTimeout(() => void draw(), SETTLE_MS);
  });
}

document.querySelectorAll<HTMLElement>("figure.chart:has(> script)").forEach(keepDrawn);

// The web app loads this same script when it first shows a chart.
window.rouxCreateView = createView;
