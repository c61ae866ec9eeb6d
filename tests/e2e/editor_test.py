"""The annotations for editors. unit/annotations_test.c compares their options with the program."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.case import ROOT
from harness.e2e import ProductTest

LUALS = Path(
    os.environ.get("ROUX_LUALS") or Path.home() / ".cache/roux/luals/bin/lua-language-server"
)
LIBRARIES = {"math", "string", "table", "utf8"}  # which the language server describes itself

MISTAKES = {
    'recipe.pivot "a" { input = "b", on = "c", cells = "d", top = "3" }': "assign-type-mismatch",
    'recipe.sync "a" { input = "b", write = "upsert" }': "assign-type-mismatch",
    'recipe.sync "a" { input = "b", checks = { step.trim "c" } }': "assign-type-mismatch",
    'dataset "a" { file = "b", header = "yes" }': "assign-type-mismatch",
    'step.round { "a", digits = "2" }': "assign-type-mismatch",
    'recipe.pivot "a" { input = "b", cells = "d" }': "missing-fields",
    'connection("a", { schema = "b" })': "missing-fields",
    'check.freshness { "a" }': "missing-fields",
    'recipe.pviot "a" {}': "undefined-field",
    'require("roux").executor():query_to_frame "SELECT 1"': "undefined-field",
    'require("roux").dataset("a"):get_dataframe():sotr "b"': "undefined-field",
    "print(os.time())": "undefined-global",
    "print(io, debug)": "undefined-global",
    "print(coroutine)": "undefined-global",
    "print(package)": "undefined-global",
    'load "return 1"': "undefined-global",
}

# What each line asks for is not there, and the hint lists what is.
MEMBERS = {
    "roux.module": "roux",
    "roux.Executor": "roux.executor()",
    "roux.Dataset": 'roux.dataset "x"',
    "roux.Writer": 'roux.dataset("x"):writer { a = "text" }',
    "roux.Frame": "roux.frame { { a = 1 } }",
    "roux.date": "roux.date",
    "roux.json": "roux.json",
}
OPTIONS = {
    "roux.FrameContents": "roux.frame { rows = {}, unknown = 1 }",
    "roux.ApplyOptions": 'roux.frame({ { a = 1 } }):apply { "f", unknown = 1 }',
    "roux.QueryOptions": 'roux.executor():execute("SELECT 1", {}, { unknown = 1 })',
}


class EditorTest(ProductTest):
    databases = ("sqlite",)

    def setUp(self) -> None:
        self.roux("init")

    def annotations(self) -> str:
        return "".join(file.read_text() for file in self.space.folder.glob(".luals/roux/*.lua"))

    def members_of(self, kind: str) -> set[str]:
        text = self.annotations()
        block = re.search(rf"---@class {kind}\n((?:---@.*\n)*)(?:local (\w+))?", text)
        assert block, kind
        functions = re.findall(rf"^function {block[2]}[.:](\w+)", text, re.MULTILINE)
        return {*re.findall(r"@field (\w+)", block[1]), *functions}

    def choices_after(self, statement: str) -> set[str]:
        self.space.write("x.lua", f'local roux = require "roux"\n{statement}')
        hint = self.roux("build", "x", status=1).stderr.partition("hint: Choose from")[2]
        self.assertNotRegex(hint, r"and \d+ more")
        return set(re.findall(r'"(\w+)"', hint))

    def luals(self, *arguments: str) -> list[str]:
        if not LUALS.exists():
            self.skipTest(f"{LUALS} is absent; put micromamba on PATH, and ./dev test installs it")
        home = self.space.folder.parent
        return [str(LUALS), f"--logpath={home}/log", f"--metapath={home}/meta", *arguments]

    def test_init_writes_what_is_in_the_sdk(self) -> None:
        written = {f.name: f.read_text() for f in self.space.folder.glob(".luals/roux/*")}
        self.assertEqual(written, {f.name: f.read_text() for f in ROOT.glob("sdk/lua/*.lua")})

    def test_the_globals_are_the_real_ones(self) -> None:
        self.space.write("flow.lua", "for name in pairs(_G) do print(name) end")
        real = {line.split()[-1] for line in self.roux("graph").stderr.splitlines()}
        annotated = re.findall(r"^(?:function )?(\w+)(?:\(| = )", self.annotations(), re.MULTILINE)
        self.assertEqual({*annotated, *LIBRARIES}, real)

    def test_the_module_is_the_real_one(self) -> None:
        self.space.write("cell.md", "```lua names\nreturn roux.unknown\n```\n")
        hint = self.roux("notebook", "run", "cell.md", status=1).stderr.partition("Choose from")[2]
        in_cells = set(re.findall(r'"(\w+)"', hint))
        self.space.write("flow.lua", 'recipe.lua "x" { script = "x.lua" }')
        statements = {kind: f"print(({value}).unknown)" for kind, value in MEMBERS.items()}
        for kind, statement in (statements | OPTIONS).items():
            real = self.choices_after(statement) | (in_cells if kind == "roux.module" else set())
            self.assertEqual(self.members_of(kind), real, kind)

    def test_the_server_finds_the_mistakes_and_nothing_else(self) -> None:
        self.space.copy_in(ROOT / "datasets", "datasets")
        self.space.write("mistakes.lua", "\n".join(MISTAKES))
        report = self.space.folder.parent / "report.json"
        check = ["--check=.", "--checklevel=Hint", f"--check_out_path={report}"]
        self.space.run(self.luals(*check, "--check_format=json"))
        found = {
            (Path(file).name, fault["range"]["start"]["line"], fault["code"])
            for file, faults in json.loads(report.read_text()).items()
            for fault in faults
        }
        self.assertEqual(found, {("mistakes.lua", *each) for each in enumerate(MISTAKES.values())})

    def test_the_server_completes_the_options_of_a_recipe(self) -> None:
        before_cursor = 'recipe.pivot "a" { '
        self.space.write("flow.lua", f"{before_cursor} }}")
        place = {
            "textDocument": {"uri": (self.space.folder / "flow.lua").as_uri()},
            "position": {"line": 0, "character": len(before_cursor)},
        }
        offered: set[str] = set()

        with self.language_server() as server:

            def has_read_annotations() -> bool:
                answer = ask(server, "textDocument/completion", place) or {"items": []}
                offered.update(item["label"].removesuffix("?") for item in answer["items"])
                return "rank_by" in offered

            self.wait_until(has_read_annotations, "it offers a pivot's options")
        self.assertLessEqual({"input", "on", "cells", "write", "protected"}, offered)
        self.assertNotIn("steps", offered)

    @contextmanager
    def language_server(self) -> Iterator["subprocess.Popen[bytes]"]:
        with self.space.start(self.luals()) as server:
            ask(server, "initialize", {"rootUri": self.space.folder.as_uri(), "capabilities": {}})
            send(server, method="initialized", params={})
            yield server


def send(server: "subprocess.Popen[bytes]", **message: object) -> None:
    assert server.stdin
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def ask(server: "subprocess.Popen[bytes]", method: str, params: object) -> Any:  # noqa: ANN401
    """A request of the Language Server Protocol. What the server says meanwhile is passed over."""
    assert server.stdout
    send(server, id=1, method=method, params=params)
    while True:
        length = int(server.stdout.readline().removeprefix(b"Content-Length:"))
        server.stdout.readline()
        message = json.loads(server.stdout.read(length))
        if "method" not in message:
            return message.get("result")
