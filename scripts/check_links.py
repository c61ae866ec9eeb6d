"""Checks that each relative link in the Markdown files named leads to a file, and a heading."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

FENCED = re.compile(r"^(`{3,}).*?^\1$", re.MULTILINE | re.DOTALL)
LINK = re.compile(r"\]\((?!\w+:)([^)#\s]*)(?:#([^)\s]+))?\)")
HEADING = re.compile(r"^#+ (.+)", re.MULTILINE)


def prose_of(page: Path) -> str:
    """The page without its fences, each line where it was."""
    text = page.read_text(encoding="utf-8")
    return FENCED.sub(lambda fence: "\n" * fence[0].count("\n"), text)


def anchors_of(page: Path) -> set[str]:
    titles = (re.sub(r"\]\(.*?\)", "", title) for title in HEADING.findall(prose_of(page)))
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def faults_in(page: Path) -> Iterator[str]:
    for number, line in enumerate(prose_of(page).splitlines(), 1):
        for path, anchor in LINK.findall(line):
            target = page.parent / path if path else page
            if not target.exists():
                yield f"{page}:{number}: there is no {path}"
            elif anchor and anchor not in anchors_of(target):
                yield f"{page}:{number}: {target.name} has no heading #{anchor}"


if __name__ == "__main__":
    faults = [fault for name in sys.argv[1:] for fault in faults_in(Path(name))]
    sys.exit("\n".join(faults) or None)
