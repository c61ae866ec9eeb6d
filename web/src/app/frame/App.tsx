// Finds out who the user is, and shows either the sign-in form or the app.
import { useLayoutEffect, useState } from "preact/hooks";
import { ApiError, type Problem, SIGNED_OUT, api, problemOf } from "../api";
import { useWindowEvent } from "../hooks";
import { type Session, SessionContext, signIn, takeLinkToken } from "../session";
import { Frame } from "./Frame";
import { SignIn } from "./SignIn";

export function App() {
  const [state, setState] = useState<{ session?: Session; problem?: Problem } | null>(null);

  function identify(token: string | null): void {
    (token === null ? api.get<Session>("session") : signIn({ token })).then(
      (session) => setState({ session }),
      (error: unknown) => {
        const isStranger = token === null && error instanceof ApiError && error.status === 401;
        setState(isStranger ? {} : { problem: problemOf(error) });
      },
    );
  }

  useLayoutEffect(() => identify(takeLinkToken()), []);
  useWindowEvent("hashchange", () => {
    const token = takeLinkToken();
    if (token !== null) identify(token);
  });
  useWindowEvent(SIGNED_OUT, () => setState({}));

  if (!state) return null;
  if (!state.session) return <SignIn problem={state.problem} onSignedIn={(session) => setState({ session })} />;
  return (
    <SessionContext.Provider value={state.session}>
      <Frame key={state.session.user} onSignedOut={() => setState({})} />
    </SessionContext.Provider>
  );
}
