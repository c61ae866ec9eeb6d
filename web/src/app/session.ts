import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { api } from "./api";

export type Right = "build" | "edit" | "ingest";

export interface Session {
  user: string;
  /** null for the owner */
  role: string | null;
  can: Right[];
  flow: string;
}

export type Credentials = { token: string } | { name: string; password: string };

export const SessionContext = createContext<Session>({ user: "", role: null, can: [], flow: "" });

export const useSession = () => useContext(SessionContext);
export const useCan = (right: Right) => useSession().can.includes(right);

export async function signIn(credentials: Credentials): Promise<Session> {
  await api.post("session", credentials);
  return api.get<Session>("session");
}

/** The token of a sign-in link, which must stay neither in the address bar nor in the history. */
export function takeLinkToken(): string | null {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", location.pathname + location.search);
  return token;
}
