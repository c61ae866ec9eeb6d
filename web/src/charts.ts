// Draws the charts of an exported notebook: each <figure class="chart"> holds a Vega-Lite spec.
import { type Loader, View, mergeConfig, parse } from "vega";
import { expressionInterpreter } from "vega-interpreter";
import { type Config, type TopLevelSpec, compile } from "vega-lite";
import { type Spec, fit, rowsOf } from "./layout";
import { theme } from "./theme";
import { showTooltip } from "./tooltip";

/** Past this, an element for each mark makes the page slow. */
const MAX_SVG_ROWS = 5000;
const SETTLE_MS = 150;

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

async function createView(figure: HTMLElement, holder: HTMLElement, spec: Spec): Promise<View> {
  const room = holder.clientWidth;
  const { sized, config } = fit(spec, room);
  const merged = mergeConfig(theme(figure, room) as never, config as never) as Config;
  const compiled = compile(sized as TopLevelSpec, { config: merged }).spec;
  // Expressions are interpreted, since the page's policy lets no text become code.
  const view = new View(parse(compiled, undefined, { ast: true }), {
    expr: expressionInterpreter,
    loader,
    tooltip: showTooltip,
    renderer: rowsOf(spec).length > MAX_SVG_ROWS ? "canvas" : "svg",
    hover: true,
  });
  let failure: unknown;
  Object.assign(view, { error: (error: unknown) => (failure ??= error) }); // Vega would only log it
  await view.initialize(holder).runAsync();
  if (failure instanceof Error) throw failure;
  return view;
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
      view = await createView(figure, holder, JSON.parse(json) as Spec);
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

document.querySelectorAll<HTMLElement>("figure.chart").forEach(keepDrawn);
