// The bundler gives this Date to the chart libraries in place of the browser's. Its local zone is
// UTC, so every reader sees the dates and times that the tables show, whatever the spec does with
// them. Vega has no setting for that: axes, time units, filters and expressions each have their own.

const Native = globalThis.Date;

const ISO = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?$/;
const SETTLED = /^\d{4}(-\d\d){0,2}$|:\d\d(\.\d+)? ?(Z|[+-]\d\d(:?\d\d)?)$|GMT|UTC/;

function parse(text: string): number {
  if (ISO.test(text)) return Native.parse(`${text.replace(" ", "T")}Z`);
  return Native.parse(SETTLED.test(text) ? text : `${text} UTC`);
}

class UtcDate extends Native {
  constructor(...parts: [] | [number | string | Date] | [number, number, number?, number?, number?, number?, number?]) {
    if (parts.length === 0) super();
    else if (parts.length === 1) super(typeof parts[0] === "string" ? parse(parts[0]) : parts[0]);
    else super(Native.UTC(...parts));
  }

  static override parse(text: unknown): number {
    return text instanceof Native ? text.getTime() : parse(String(text));
  }

  override getTimezoneOffset(): number {
    return 0;
  }

  override toString(): string {
    return this.toUTCString();
  }
}

for (const name of Object.getOwnPropertyNames(Native.prototype)) {
  const method = Object.getOwnPropertyDescriptor(Native.prototype, name);
  if (method && /^[gs]etUTC/.test(name)) {
    Object.defineProperty(UtcDate.prototype, name.replace("UTC", ""), method);
  }
}

export { UtcDate as Date };
