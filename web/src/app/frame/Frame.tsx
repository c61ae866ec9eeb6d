// The bar at the top, and under it the screen that the address asks for.
import "./frame.css";
import { useErrorBoundary, useLayoutEffect, useState } from "preact/hooks";
import { api, problemOf } from "../api";
import type { EventTables } from "../explore/schema";
import { useAction, useGet, useKey } from "../hooks";
import { decodePath, navigate, useLocation } from "../router";
import { type Screen, screens } from "../screens";
import { useSession } from "../session";
import { toggleTheme, useTheme } from "../theme";
import { Badge, Button, Empty, ErrorBox } from "../ui";
import { Shortcuts } from "./Shortcuts";

function ScreenLink({ screen, digit, isCurrent }: { screen: Screen; digit: number; isCurrent: boolean }) {
  useKey(String(digit), () => navigate(screen.path));
  return <a href={screen.path} aria-current={isCurrent ? "page" : undefined}>{screen.title}</a>;
}

function Shown({ screen, rest }: { screen: Screen; rest: string }) {
  const [error] = useErrorBoundary() as [unknown, unknown];
  useLayoutEffect(() => {
    document.title = `${screen.title} · Roux`;
  }, []);
  if (error) return <div class="page"><ErrorBox error={{ ...problemOf(error), hint: "This is a bug in Roux. Reload the page." }} /></div>;
  return <screen.component rest={rest} />;
}

export function Frame({ onSignedOut }: { onSignedOut: () => void }) {
  const { user, role, can, flow } = useSession();
  const { pathname } = useLocation();
  const theme = useTheme();
  const signOut = useAction();
  const [showsHelp, setShowsHelp] = useState(false);
  const allowed = screens.filter(({ right }) => !right || can.includes(right));
  const hasEvents = Boolean(useGet<EventTables>("explore/tables").data?.stores.length);
  const listed = allowed.filter(({ needsEvents }) => hasEvents || !needsEvents);
  const asked = screens.find(({ path }) => `${pathname}/`.startsWith(`${path}/`));

  useKey("?", () => setShowsHelp(true));
  useLayoutEffect(() => {
    if (pathname === "/" && allowed[0]) navigate(allowed[0].path, { replace: true });
  }, [pathname]);

  return (
    <>
      <header class="top-bar">
        <a class="brand" href="/" title="Roux">{flow}</a>
        <nav aria-label="Screens">
          {listed.map((screen, i) => <ScreenLink key={screen.path} screen={screen} digit={i + 1} isCurrent={screen === asked} />)}
        </nav>
        <span class="who">{user} {role !== null && <Badge>{role}</Badge>}</span>
        <Button kind="quiet" icon="keyboard" label="Keyboard shortcuts" onClick={() => setShowsHelp(true)} />
        <Button kind="quiet" icon={theme === "dark" ? "sun" : "moon"} label="Switch between light and dark" onClick={toggleTheme} />
        <Button kind="quiet" icon="leave" label="Sign out" onClick={() => signOut.run(() => api.delete("session").then(onSignedOut))} />
      </header>
      <ErrorBox error={signOut.error} />
      <main class="screen">
        {asked && allowed.includes(asked) ? (
          <Shown key={asked.path} screen={asked} rest={decodePath(pathname.slice(asked.path.length + 1))} />
        ) : (
          pathname !== "/" && <Empty title={asked ? "Your role has no access to this page" : "There is no such page"}><a href="/">Go to the start</a></Empty>
        )}
      </main>
      {showsHelp && <Shortcuts screens={listed} onClose={() => setShowsHelp(false)} />}
    </>
  );
}
