"""PYTHONPATH=tests python3 -m formats: adds a set, made by build/roux."""

import getpass
import re
import socket
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from formats.make import SETS, copy_as_git_does, dump_tables, files_in, use_flow
from harness.case import ROOT, Context
from harness.servers import Servers
from harness.workspace import workspace


def refuse_traces_of_machine(folder: Path) -> None:
    traces = [str(ROOT), str(Path.home()), "roux-test-", socket.gethostname(), getpass.getuser()]
    for file in files_in(folder):
        for trace in traces:
            if re.search(rb"(?<!\w)" + re.escape(trace.encode()), file.read_bytes()):
                sys.exit(f'{file.relative_to(folder)} holds "{trace}", so no set was added')


def main() -> None:
    with closing(Servers()) as servers, tempfile.TemporaryDirectory() as temporary:
        context, made = Context(ROOT / "build", servers), Path(temporary)
        with workspace(context, "sqlite") as space:
            use_flow(space)
            copy_as_git_does(space.folder, made / "flow")
        with workspace(context, "postgres") as space:
            (made / "postgres.sql").write_text(dump_tables(space))
        refuse_traces_of_machine(made)
        target = SETS / str(1 + max((int(old.name) for old in SETS.glob("*")), default=0))
        target.mkdir(parents=True)
        copy_as_git_does(made, target)
    print(f"made {target.relative_to(ROOT)}")


main()
