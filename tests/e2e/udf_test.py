"""WebAssembly functions: real toolchains, faults, refusals and the cache."""

import os
import re
import shutil
import signal
from typing import ClassVar

from e2e import udf_modules as modules
from harness.case import ROOT
from harness.e2e import ProductTest, statuses
from harness.servers import Database
from harness.workspace import finish

ARTICLE = "../background/002_442e78a66116e2b7.txt"
F_FLOW = """
udf "f" {{ {code}, args = {{ "integer" }}, returns = "integer" }}
recipe.sql "answer" {{ query = "SELECT f(3) AS n" }}
recipe.sql "other" {{ query = "SELECT 1 AS n" }}
"""


class UdfTest(ProductTest):
    databases: ClassVar[tuple[Database, ...]] = ("sqlite",)

    def tool(self, command: str) -> None:
        result = self.space.run(command.split())
        self.assertEqual(result.returncode, 0, result.stderr)

    def assemble(self, text: str) -> None:
        self.space.write("f.wat", f"(module {text})")
        self.tool("wat2wasm --enable-all --no-check f.wat")

    def declare_f(self, code: str = 'wasm = "f.wasm"') -> None:
        self.space.write("flow.lua", F_FLOW.format(code=code))

    def rows(self, sql: str) -> list[str]:
        return self.roux("sql", "--format", "csv", sql).stdout.splitlines()[1:]

    def failure(self, sql: str) -> str:
        result = self.space.run(self.command("sql", sql))
        self.assertIn(result.returncode, (1, 2), result.stderr)
        return result.stderr


class ArticleTest(UdfTest):
    databases = ("sqlite", "postgres")

    def test_the_article_s_module_adds_two_columns(self) -> None:
        listed = re.search(r"Uint8Array\(\[([\d, ]+)\]", self.real_data(ARTICLE).read_text())
        assert listed
        (self.space.folder / "sum.wasm").write_bytes(bytes(map(int, listed[1].split(","))))
        self.space.query(
            "CREATE TABLE pairs (x bigint, y bigint);"
            "INSERT INTO pairs VALUES (1, 2), (-7, 4), (NULL, 1), (2147483648, 1);"
        )
        self.space.write(
            "flow.lua",
            """
            udf "plus" { wasm = "sum.wasm", export = "_sum", args = { "integer", "integer" },
                         returns = "integer" }
            dataset "pairs" { table = "pairs" }
            recipe.prepare "sums" { input = "pairs", max_rejects = 1,
                                    steps = { step.apply { "plus", args = { "x", "y" } } } }
            """,
        )
        self.build()
        self.assertEqual(self.space.query("SELECT * FROM sums ORDER BY y"), "|1|\n1|2|3\n-7|4|-3")
        self.assertIn(
            "plus(2147483648, 1): argument 1 does not fit",
            self.space.query("SELECT reason FROM sums_rejects"),
        )
        if self.space.database == "sqlite":
            self.assertEqual(self.rows("SELECT sum(plus(x, y)) FROM pairs WHERE x < 9"), ["0"])
        else:
            self.assertIn("step.apply", self.failure("SELECT plus(x, y) FROM pairs"))
        listing = self.roux("udf", "inspect", "sum.wasm").stdout
        self.assertRegex(listing, r"_sum +function +\(i32, i32\) -> i32")
        self.assertRegex(listing, r"env.abortStackOverflow +function +\(i32\) +yes")


class ToolchainTest(UdfTest):
    def test_faults_reject_their_rows_only(self) -> None:
        self.space.write("f.c", modules.MISBEHAVING_C)
        self.space.write("flow.lua", modules.MISBEHAVING_FLOW)
        numbers = [n for good in range(1, 100) for n in (good, -good) if n >= min(modules.FAULTS)]
        self.space.write("numbers.csv", "n\n" + "".join(f"{n}\n" for n in numbers))
        self.build()
        for name in ("misbehave", "misbehave_in_columns"):
            self.assertEqual(self.rows(f"SELECT out FROM {name}"), [str(n) for n in range(1, 100)])
            reasons = self.space.query(f"SELECT reason FROM {name}_rejects").splitlines()
            for (n, fault), reason in zip(modules.FAULTS.items(), reasons, strict=True):
                self.assertIn(f"{name}({n}): ", reason)
                self.assertIn(fault, reason)
        self.assertEqual(self.rows("SELECT count(*) FROM leak WHERE out = n"), [str(len(numbers))])

        self.assertIn(
            "It last printed: Assertion failed: n > 0", self.failure("SELECT misbehave(-9)")
        )
        for how, fault in enumerate(("not UTF-8", "lies outside", "backwards", "lies outside"), 1):
            self.assertIn(fault, self.failure(f"SELECT lie({how})"))
        for call in ("wrong_arg('a')", "wrong_result(1)"):
            self.assertIn('"args" and "returns"', self.failure(f"SELECT {call}"))
        self.assertEqual(
            self.rows("SELECT quote(skip_some) || coalesce(overwrite, '') FROM skipped"),
            ["'1/1'1", "''", "NULL3", "''", "'5/1'5", "''", "NULL7", "''"],
        )
        self.assertEqual(self.rows("SELECT median_of_squares(100000), half(3)"), ["250000,1.5"])
        self.assertIn("32-bit float", self.failure("SELECT half(1e300)"))
        self.assertEqual(
            self.rows("SELECT summarise('é', NULL, x'000100'), summarise(NULL, 2.5, NULL)"),
            ["101 é 0 3,010  2.5 0"],
        )

    def test_rust_gives_the_same_rows_as_c(self) -> None:
        self.space.copy_in(ROOT / "datasets" / "functions")
        self.build()
        from_c = self.rows("SELECT * FROM towns"), self.rows("SELECT * FROM towns_rejects")
        self.assertEqual(
            from_c[0],
            [
                "Ashcraft,27,111,A261",
                "Ashcroft,6,8,A261",
                "Robertsville,97,118,R163",
                "Rupert,1,0,R163",
                "Pfister,,,P236",
                "42,7,16,",
            ],
        )
        self.tool("rustc --target wasm32-unknown-unknown --crate-type cdylib -O functions.rs")
        self.assertEqual(statuses(self.build("--var", "language=rust")), {"towns": "built"})
        from_rust = self.rows("SELECT * FROM towns"), self.rows("SELECT * FROM towns_rejects")
        self.assertEqual(from_rust, from_c)

    def test_rust_for_wasi_shows_its_panic(self) -> None:
        self.space.write("f.rs", modules.PANICKING_RUST)
        self.tool("rustc --target wasm32-wasi --crate-type cdylib -O f.rs")
        self.declare_f()
        self.assertEqual(self.rows("SELECT f(12)"), ["144"])
        self.assertRegex(self.failure("SELECT f(500000)"), r"(?s)f\(500000\).*index out of bounds")

    def test_c_without_a_library(self) -> None:
        self.space.write("f.c", modules.FREESTANDING_C)
        self.declare_f()
        for flags in (
            "-Wl,--no-entry,--export=f",
            "-Wl,--no-entry,--export-all,--import-memory,--import-table",
        ):
            self.tool(f"clang --target=wasm32 -O2 -nostdlib {flags} f.c -o f.wasm")
            self.assertEqual(self.rows("SELECT f(4), f(5), f(NULL)"), ["108,125,"], flags)

    def test_what_cannot_run_is_refused_by_name(self) -> None:
        self.declare_f()
        for refusal, text in modules.REFUSED.items():
            self.assemble(text)
            self.assertIn(refusal, self.failure("SELECT f(1) WHERE 0"))

    def test_names_in_a_module_stay_text(self) -> None:
        name = '*/ #error x\\n"; $(touch pwned) `touch pwned`'
        spelt = name.replace('"', '\\"')
        self.assemble(
            '(import "*/ #error" "\\0a#error" (memory 1))'
            '(global (export "\\00*/") i32 (i32.const 0))'
            f'(func (export "{spelt}"))'
            '(func (export "x */ y") (param i64) (result i64) i64.const 7)'
        )
        self.declare_f('wasm = "f.wasm", export = "x */ y"')
        self.assertEqual(self.rows("SELECT f(1)"), ["7"])
        self.assertIn("$(touch pwned)", self.roux("udf", "inspect", "f.wasm").stdout)
        self.assertEqual(list(self.space.folder.parent.rglob("pwned")), [])


class CacheTest(UdfTest):
    def keep_only_tools(self, *names: str) -> None:
        folder = self.space.folder.parent / "-".join(("tools", *names))
        folder.mkdir()
        for name in names:
            (folder / name).symlink_to(shutil.which(name) or name)
        self.space.env["PATH"] = str(folder)

    def test_a_header_or_a_damaged_cache_is_noticed(self) -> None:
        (self.space.folder / "my code").mkdir()
        self.space.write("my code/-f.c", '#include "é k.h"\nint f(int n) { return n * K; }')
        self.space.write("my code/é k.h", "#define K 2")
        self.declare_f('source = "my code/-f.c"')
        self.build()
        self.space.write("my code/é k.h", "#define K 2 /* the same */")
        self.assertEqual(statuses(self.build()), {"answer": "fresh", "other": "fresh"})
        self.space.write("my code/é k.h", "#define K 5")
        self.assertEqual(statuses(self.build()), {"answer": "built", "other": "fresh"})
        self.assertEqual(self.rows("SELECT * FROM answer"), ["15"])

        for entry in (self.space.folder / ".roux" / "udf").iterdir():
            os.truncate(entry, entry.stat().st_size // 2)
        self.assertEqual(self.rows("SELECT f(2)"), ["10"])
        self.keep_only_tools()
        self.assertEqual(self.rows("SELECT f(4)"), ["20"])

    def test_a_missing_tool_is_named_and_the_rest_is_built(self) -> None:
        self.assemble(modules.F.format(""))
        self.declare_f()
        self.keep_only_tools()
        self.assertEqual(statuses(self.build(status=1)), {"answer": "failed", "other": "built"})
        self.assertIn("apt-get install wabt", self.failure("SELECT f(1)"))
        self.assertIn("(i64) -> i64", self.roux("udf", "inspect", "f.wasm").stdout)
        self.keep_only_tools("wasm2c", "wasm-validate")
        self.assertIn("apt-get install gcc", self.failure("SELECT f(1)"))
        self.space.write("f.c", "")
        self.declare_f('source = "f.c"')
        self.assertIn("apt-get install clang lld wasi-libc", self.failure("SELECT f(1)"))

    def test_c_that_is_wrong_or_wants_the_system(self) -> None:
        self.declare_f('source = "f.c"')
        self.space.write("f.c", "int f(int n)\n{\n    return m;\n}")
        self.assertRegex(self.failure("SELECT f(1)"), r"(?s)at f\.c:3.*undeclared identifier 'm'")
        self.space.write("f.c", modules.WANTING_THE_SYSTEM_C)
        refusal = self.failure("SELECT f(1)")
        for name in ("clock_time_get", "path_open", "random_get", "no file, network, clock"):
            self.assertIn(name, refusal)

    def test_an_interrupt_stops_an_endless_call(self) -> None:
        self.assemble(modules.F.format("(loop (br 0))"))
        self.declare_f('wasm = "f.wasm", timeout = "1 hour"')
        with self.start("sql", "SELECT f(1)") as process:
            self.wait_until_busy(process)
            process.send_signal(signal.SIGINT)
            self.assertIn("cancelled", finish(process, timeout_s=60).stderr)
