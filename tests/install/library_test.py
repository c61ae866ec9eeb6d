"""libroux as an embedder meets it: installed, and then moved elsewhere."""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

from harness.case import ROOT
from harness.installed import InstalledTest

EXAMPLES = ROOT / "examples"
STRICT = ("-Wall", "-Wextra", "-Wpedantic", "-Werror")

SERIES_FLOW = """\
connection "numbers" { url = "series:" }
dataset "many" { connection = "numbers", first = 1, last = %d }
recipe.sql "total" { query = "SELECT SUM(n) AS total FROM many" }
"""
GAPS_FLOW = """\
recipe.sql "sales" { query = "SELECT 1 AS id, NULL AS shop UNION SELECT 2, 'north'" }
recipe.gaps "sales_gaps" { input = "sales" }
"""
NOTEBOOK = """\
```lua answer
return require("roux").frame { columns = { "n" }, rows = { { 6 * 7 } } }
```
"""
# Each recipe meets the host's locale or its signal handlers.
GUEST_FLOW = """\
udf "peek" { source = "wild.c", args = { "integer" }, returns = "integer" }
udf "spin" { source = "wild.c", args = { "integer" }, returns = "integer", timeout = 0.1 }
udf "spell" { lua = function(n) return n / 2 .. " " .. tostring("B" < "a") end,
              args = { "integer" }, returns = "text" }
recipe.sql "three" { query = "SELECT 3 AS n, '" .. 1.5 .. "' AS at_load" }
recipe.sql "in_sql" { query = "SELECT *, spell(n) AS in_sql FROM three" }
recipe.prepare "spelt" { input = "in_sql",
                         steps = { step.apply { "spell", args = { "n" }, as = "in_step" } } }
recipe.sql "faults" { query = "SELECT peek(2000000000)" }
recipe.sql "spins" { query = "SELECT spin(1)" }
"""
WILD_C = """\
int peek(int address) { return *(volatile int *)address; }
int spin(int n) { for (volatile int i = n; i;); return n; }
"""


class LibraryTest(InstalledTest):
    def setUp(self) -> None:
        super().setUp()
        self.prefix = self.space.folder / "moved"
        without_docs = shutil.ignore_patterns("share")
        shutil.copytree(self.installed.prefix, self.prefix, symlinks=True, ignore=without_docs)
        [self.library] = self.prefix.glob("lib*/**/libroux.so")
        self.space.env["PKG_CONFIG_PATH"] = str(self.library.parent / "pkgconfig")

    def pkg_config(self, *questions: str) -> list[str]:
        return self.output_of("pkg-config", *questions, "roux").split()

    def compile(self, source: Path, *more: str, compiler: str = "cc") -> Path:
        program = self.space.folder / source.stem
        flags = self.pkg_config("--cflags", "--libs")
        rpath = f"-Wl,-rpath,{self.library.parent}"
        self.output_of(compiler, *STRICT, source, "-o", program, *flags, rpath, *more)
        return program

    def check_examples(self, program: Callable[[str], Path]) -> None:
        build, query = program("build_flow"), program("query_batches")
        self.roux("init")
        self.assertIn("built by_product: never built\n", self.output_of(build))
        self.assertCountEqual(
            self.output_of(build, "top_n=3").splitlines(),
            ["fresh sales", "fresh totals", "built by_product: variable top_n changed"],
        )
        sql = "SELECT * FROM totals WHERE region = :arg"
        self.assertEqual(self.output_of(query, sql, "west"), "region=west units=4\n")
        failure = self.space.run([str(query), "SELECT * FROM totls"])
        self.assertEqual((failure.returncode, failure.stdout), (1, ""))
        self.assertIn('Did you mean "totals"?', failure.stderr)

        connector = program("connector")
        self.space.write("flow.lua", SERIES_FLOW % 10)
        self.assertEqual(self.output_of(connector), "built total: never built\n")
        self.assertEqual(self.output_of(connector), "fresh total\n")
        self.space.write("flow.lua", SERIES_FLOW % 10_000)
        self.assertEqual(self.output_of(connector), "built total: input many changed\n")
        self.assertEqual(self.space.query("SELECT * FROM total"), "50005000")

        self.space.write("flow.lua", GAPS_FLOW)
        self.assertIn("built sales_gaps: never built\n", self.output_of(program("recipe_type")))
        self.assertEqual(self.space.query("SELECT * FROM sales_gaps"), "id|0\nshop|1")

    def test_examples_through_pkg_config(self) -> None:
        self.assertEqual(self.pkg_config("--modversion"), self.roux("--version").stdout.split()[1:])
        for flag in self.pkg_config("--cflags", "--libs-only-L"):
            self.assertTrue(Path(flag[2:]).is_relative_to(self.prefix), flag)
        self.check_examples(lambda name: self.compile(EXAMPLES / f"{name}.c", "-std=c11"))

    def test_examples_through_cmake(self) -> None:
        build = self.space.folder / "examples"
        where = f"-DCMAKE_PREFIX_PATH={self.prefix}"
        self.output_of("cmake", "-S", EXAMPLES, "-B", build, "-G", "Ninja", where)
        self.output_of("cmake", "--build", build)
        self.assertNotIn(str(self.installed.prefix), (build / "build.ninja").read_text())
        self.check_examples(lambda name: build / name)

    def test_exports_what_the_headers_declare(self) -> None:
        headers = sorted(self.prefix.glob("include/roux/*.h"))
        self.space.write("all.c", "".join(f'#include "{header}"\n' for header in headers))
        flags = self.pkg_config("--cflags")
        self.output_of("gcc", *flags, "-fsyntax-only", "-aux-info", "declared", "all.c")
        declarations = (self.space.folder / "declared").read_text()
        declared = re.findall(r"/include/roux/.*?\*/ extern .*?(\w+) \(", declarations)
        self.assertIn("roux_flow_open", declared)

        exported = ("--dynamic", "--defined-only", "--extern-only")
        symbols = self.output_of("nm", *exported, "-j", self.library).split()
        self.assertCountEqual(symbols, ["ROUX_0", *(f"{name}@@ROUX_0" for name in declared)])
        self.assertRegex(self.output_of("objdump", "-p", self.library), r"SONAME +libroux\.so\.0\n")

    def test_never_prints_or_exits(self) -> None:
        symbols = self.output_of("nm", "--dynamic", "--undefined-only", "-j", self.library)
        used = {symbol.partition("@")[0] for symbol in symbols.split()}
        self.assertIn("sqlite3_step", used)
        rude = {"stdout", "stderr", "printf", "__printf_chk", "puts", "perror", "g_print"}
        rude |= {"g_printerr", "exit", "setlocale", "setenv", "g_setenv", "chdir", "umask"}
        self.assertEqual(used & rude, set())

    def test_each_header_stands_alone(self) -> None:
        names = [header.name for header in self.prefix.glob("include/roux/*.h")]
        self.assertIn("roux.h", names)
        for name in names:
            self.space.write(f"{name}.c", f"#include <roux/{name}>\nint main(void) {{}}\n")
        sources = [f"{name}.c" for name in names]
        flags = (*STRICT, *self.pkg_config("--cflags"), "-fsyntax-only")
        for compiler in ("gcc", "clang"):
            self.output_of(compiler, "-xc", "-std=c11", *flags, *sources)
        self.output_of("clang", "-xc++", "-std=c++11", *flags, *sources)

    def test_links_from_cpp(self) -> None:
        main = "int main() { return roux_version()[0] == 0; }"
        self.space.write("main.cpp", f"#include <roux/roux.h>\n{main}\n")
        self.output_of(self.compile(self.space.folder / "main.cpp", compiler="clang"))

    def test_a_whole_connector_needs_nothing_private(self) -> None:
        source = ROOT / "tests/support/outside_connector.c"
        self.compile(source, "-shared", "-fPIC", "-Wl,--no-undefined", "-lsqlite3")

    def test_lua_cells_run_in_the_installed_program(self) -> None:
        build = self.compile(EXAMPLES / "build_flow.c")
        self.space.write("cells.md", NOTEBOOK)
        self.space.write(
            "flow.lua", 'recipe.notebook "cells" { notebook = "cells.md", outputs = { "answer" } }'
        )
        self.output_of(build)
        self.assertEqual(self.space.query("SELECT * FROM answer"), "42")

        (self.prefix / "bin/roux").unlink()
        self.space.write("cells.md", NOTEBOOK.replace("7", "8"))
        self.assertIn("Lua cells run in roux, which is not at", self.space.run([str(build)]).stderr)

    def test_is_a_good_guest(self) -> None:
        source, host = Path(__file__).with_name("guest_host.c"), self.space.folder / "host"
        self.output_of("cc", *self.pkg_config("--cflags"), source, "-o", host)
        self.output_of("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE")
        self.space.write("flow.lua", GUEST_FLOW)
        self.space.write("wild.c", WILD_C)
        locale = (f"LOCPATH={self.space.folder}", "LC_ALL=de_DE")
        result = self.space.run(["env", *locale, str(host), str(self.library)])
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        self.assertRegex(
            result.stdout, r"\A(peek.* out of bounds\nspin.* timeout of 0\.1 s\n){2}\Z"
        )
        self.assertEqual(self.space.query("SELECT * FROM spelt"), "3|1.5|1.5 true|1.5 true")
