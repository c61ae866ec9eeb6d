// What stands between the user and the loss of an edit.
import { useEffect, useState } from "preact/hooks";
import { useAction } from "../hooks";
import { navigate } from "../router";
import { Button, Dialog, ErrorBox } from "../ui";
import type { Desk } from "./desk";
import type { Draft } from "./draft";

export function ChangedOnDisk({ desk }: { desk: Desk }) {
  const { draft } = desk;
  const copying = useAction();
  const canCombine = !draft.state.fault && !draft.state.rival?.fault;
  const setAside = () => copying.run(async () => desk.set({ remark: { text: `Your version is in ${await draft.setAside()}.` } }));
  return (
    <div class="notebook-banner" role="alert">
      <p>
        <strong>This file has changed on disk, and you have edits that are not saved.</strong>
        {canCombine && " If you combine them, a block that changed in both places is kept twice."}
      </p>
      {canCombine && <Button kind="primary" onClick={() => draft.combine()}>Combine them</Button>}
      <Button busy={copying.running} onClick={setAside}>Save mine as a copy</Button>
      <ErrorBox error={copying.error} />
    </div>
  );
}

/** Asks before a link leads away from edits. */
export function LeaveGuard({ draft }: { draft: Draft }) {
  const [address, setAddress] = useState<string>();
  useEffect(() => {
    function intercept(event: MouseEvent): void {
      const link = event.target instanceof Element ? event.target.closest("a[href^='/']") : null;
      if (!link || !draft.isUnsaved || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      setAddress(link.getAttribute("href") ?? "/");
    }
    addEventListener("click", intercept, true);
    return () => removeEventListener("click", intercept, true);
  }, [draft]);
  if (address === undefined) return null;

  const stay = () => setAddress(undefined);
  const save = () => void draft.save().then((isSaved) => (isSaved ? navigate(address) : stay()));
  const discard = () => {
    draft.edit(draft.state.saved);
    navigate(address);
  };
  const actions = <><Button kind="danger" onClick={discard}>Discard</Button><Button onClick={stay}>Stay</Button><Button kind="primary" onClick={save}>Save and leave</Button></>;
  return <Dialog title="Save your edits?" onClose={stay} actions={actions}>{draft.path} has edits that are not saved.</Dialog>;
}
