"""Checks that the C files named include only their own layer and those listed before it."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = (
    "sdk",
    "include/roux",
    "engine/base",
    "engine/sql",
    "engine/connection",
    "engine/script",
    "engine/profile",
    "engine/udf",
    "engine/eventstore",
    "engine/eventstore/store",
    "engine/eventstore/intake",
    "engine/eventstore/query",
    "engine/eventstore/archive",
    "engine/eventstore/outliers",
    "engine/eventstore/sql",
    "engine/flow",
    "engine/build",
    "engine/notebook",
    "engine/schedule",
    "connectors",
    "recipes",
    "engine/api",
    "engine/server",
    "engine/cli",
    "datasets",
    "examples",
    "tests",
)
INCLUDE_PATH = (Path("include"), Path("engine"), Path())
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(file: Path) -> str | None:
    relative = file.resolve().relative_to(Path.cwd())
    around = [layer for layer in LAYERS if relative.is_relative_to(layer)]
    return max(around, key=len) if around else None


def find_header(name: str, includer: Path) -> Path | None:
    candidates = (folder / name for folder in (includer.parent, *INCLUDE_PATH))
    return next((path for path in candidates if path.is_file()), None)


def faults_in(file: Path) -> Iterator[str]:
    layer = layer_of(file)
    if layer is None:
        yield f"{file}: its folder is not among the LAYERS of scripts/check_layers.py"
        return
    for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
        if not (match := INCLUDE.match(line)):
            continue
        header = find_header(match[1], file)
        included = layer_of(header) if header else None
        if included and LAYERS.index(included) > LAYERS.index(layer):
            yield f"{file}:{number}: {layer} may not include {included}, which is built on it"
        if layer == "include/roux" and match[1].startswith("glib"):
            yield f"{file}:{number}: a public header may not include GLib"


if __name__ == "__main__":
    faults = [fault for name in sys.argv[1:] for fault in faults_in(Path(name))]
    sys.exit("\n".join(faults) or None)
