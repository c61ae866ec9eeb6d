// An axis is cut into equal cells, which are what a chart counts in and what a drag snaps to.
import { type Span, tickText, timeStep } from "./time";

export interface Axis extends Span {
  step: number;
  cells: number;
  isTime: boolean;
}

const tidy = (number: number) => Number(number.toPrecision(15));

export const edgeOf = (axis: Axis, cell: number) => tidy(axis.from + cell * axis.step);
export const cellAt = (axis: Axis, edge: number) => Math.round((edge - axis.from) / axis.step);

/** 1, 2 or 5 times a power of ten. */
function numberStep({ from, to }: Span, parts: number): number {
  const least = Math.max(to - from, Math.abs(to) * 1e-9) / parts || 1;
  const power = 10 ** Math.floor(Math.log10(least));
  return tidy(power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10));
}

function axisOf(first: number, end: number, step: number, isTime: boolean): Axis {
  return { from: tidy(first * step), to: tidy(end * step), step, cells: end - first, isTime };
}

export function timeAxis(span: Span, parts: number): Axis {
  const step = timeStep(span, parts);
  return axisOf(Math.floor(span.from / step), Math.ceil(span.to / step), step, true);
}

/** Both ends of the span are within it. */
export function numberAxis(span: Span, parts: number, leastStep = 0): Axis {
  const step = Math.max(span.from < span.to ? numberStep(span, parts) : 1, leastStep);
  return axisOf(Math.floor(span.from / step), Math.floor(tidy(span.to / step)) + 1, step, false);
}

/** For heights, from zero. */
export function heightAxis(values: number[]): Axis {
  return numberAxis({ from: values.reduce((a, b) => Math.min(a, b), 0), to: values.reduce((a, b) => Math.max(a, b), 0) }, 5);
}

export function ticksOf(axis: Axis, most: number): { at: number; text: string }[] {
  const step = Math.max(axis.isTime ? timeStep(axis, most) : numberStep(axis, most), axis.step);
  const first = Math.ceil(tidy(axis.from / step));
  const isCompact = step >= 1000 && Math.max(-axis.from, axis.to) / step < 100;
  return Array.from({ length: Math.floor(tidy(axis.to / step)) - first + 1 }, (_, i) => {
    const at = tidy((first + i) * step);
    return { at, text: axis.isTime ? tickText(at, step) : at.toLocaleString("en", { notation: isCompact ? "compact" : "standard", maximumSignificantDigits: 12 }) };
  });
}
