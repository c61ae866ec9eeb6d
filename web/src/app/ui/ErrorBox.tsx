import type { Problem } from "../api";
import { Button } from "./Button";

/** Shows nothing if there is no error. */
export function ErrorBox({ error, onRetry }: { error?: Problem | null; onRetry?: () => void }) {
  if (!error) return null;
  const { message, hint, file, line, detail } = error;
  const place = file ? [file, line].filter(Boolean).join(":") : line && `line ${line}`;
  return (
    <div class="error-box" role="alert">
      {place ? <code>{place}</code> : null}
      <strong>{message}</strong>
      {detail && <pre>{detail}</pre>}
      {hint && <p>{hint}</p>}
      {onRetry && <Button small onClick={onRetry}>Try again</Button>}
    </div>
  );
}
