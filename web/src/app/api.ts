// Requests to /api/v1/. Aborting one makes the server cancel its work.

/** A number that JavaScript would round or respell, such as 9007199254740993 or 12.50. */
export class Exact {
  constructor(readonly text: string) {}
  toString = () => this.text;
  valueOf = () => Number(this.text);
  toJSON = () => Number(this.text);
}

export type Value = null | boolean | number | string | Exact;

export interface Rows {
  columns: string[];
  types: string[];
  rows: Value[][];
  has_more?: boolean;
}

/** The API's schema "Error". `offset` counts bytes of `sql`. */
export interface Problem {
  message: string;
  hint?: string | null;
  file?: string | null;
  line?: number | null;
  sql?: string | null;
  offset?: number | null;
  detail?: string | null;
  /** Of the HTTP answer that brought it. */
  status?: number;
}

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(readonly status: number, readonly problem: Problem) {
    super(problem.message);
  }
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ApiError) return { ...error.problem, status: error.status };
  return { message: error instanceof Error ? error.message : String(error) };
}

/** Sent to the window when the server no longer knows the user. */
export const SIGNED_OUT = "roux:signed-out";

/** Values of rows are items of arrays. Any other number stays one, unless it is a huge integer. */
function keepExact(this: unknown, _key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source;
  if (typeof value !== "number" || source === undefined || source === String(value)) return value;
  return Array.isArray(this) || /^-?\d{16,}$/.test(source) ? new Exact(source) : value;
}

async function failureOf(response: Response): Promise<ApiError> {
  const body = (await response.json().catch(() => ({}))) as { error?: Problem };
  return new ApiError(response.status, body.error ?? { message: `the server answered ${response.status}` });
}

/** `params` go in the query of a GET, and in the body of any other. */
async function send(method: string, path: string, params?: object, signal?: AbortSignal): Promise<Response> {
  const given = Object.entries(params ?? {}).filter(([, value]) => value !== undefined);
  const query = method === "GET" ? new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString() : "";
  const body = method === "GET" ? {} : { body: JSON.stringify(params ?? {}), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`/api/v1/${path}${query && "?"}${query}`, { method, signal, ...body }).catch((error: unknown) => {
    if (signal?.aborted) throw error;
    throw new ApiError(0, { message: "the server does not answer", hint: "Is roux serve still running?" });
  });
  if (response.status === 401 && path !== "session") dispatchEvent(new Event(SIGNED_OUT));
  if (!response.ok) throw await failureOf(response);
  return response;
}

function requester(method: string) {
  return async <T>(path: string, params?: object, signal?: AbortSignal): Promise<T> => {
    const text = await (await send(method, path, params, signal)).text();
    return JSON.parse(text || "null", keepExact) as T;
  };
}

export const api = { get: requester("GET"), post: requester("POST"), put: requester("PUT"), delete: requester("DELETE") };

/** Saves the answer to a POST as a file. */
export async function download(fileName: string, path: string, params: object, signal?: AbortSignal): Promise<void> {
  const href = URL.createObjectURL(await (await send("POST", path, params, signal)).blob());
  Object.assign(document.createElement("a"), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
