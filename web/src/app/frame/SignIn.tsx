import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Problem } from "../api";
import { useAction } from "../hooks";
import { useTitle } from "../router";
import { type Credentials, type Session, signIn } from "../session";
import { Button, ErrorBox } from "../ui";

export function SignIn({ problem, onSignedIn }: { problem?: Problem; onSignedIn: (session: Session) => void }) {
  const [byToken, setByToken] = useState(false);
  const form = useRef<HTMLFormElement>(null);
  const attempt = useAction();
  useTitle("Sign in");
  useLayoutEffect(() => form.current?.querySelector("input")?.focus(), [byToken]);

  function submit(event: Event): void {
    event.preventDefault();
    const credentials = Object.fromEntries(new FormData(form.current ?? undefined)) as Credentials;
    attempt.run(() => signIn(credentials).then(onSignedIn));
  }

  return (
    <main class="sign-in">
      <form class="card" ref={form} onSubmit={submit} key={byToken}>
        <h1 class="brand">Roux</h1>
        {byToken ? (
          <label class="field">
            Token
            <input name="token" type="password" autocomplete="off" required />
            <small>The owner's is in the link that <code>roux serve</code> prints.</small>
          </label>
        ) : (
          <>
            <label class="field">Name <input name="name" autocomplete="username" autocapitalize="off" required /></label>
            <label class="field">Password <input name="password" type="password" autocomplete="current-password" required /></label>
          </>
        )}
        <ErrorBox error={attempt.error ?? problem} />
        <Button type="submit" kind="primary" busy={attempt.running}>Sign in</Button>
        <Button kind="quiet" onClick={() => setByToken(!byToken)}>{byToken ? "Use a name and password" : "Use a token"}</Button>
      </form>
    </main>
  );
}
