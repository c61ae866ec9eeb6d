"""The program needs nothing of the source or the build, however it was installed."""

import re
import shutil
from pathlib import Path

from harness.case import ROOT
from harness.installed import InstalledTest
from harness.served import served

NOTEBOOK = """\
```sql regions
SELECT * FROM totals
```

```chart bars data=regions
{"mark": "bar", "encoding": {"x": {"field": "region"}, "y": {"field": "units"}}}
```
"""


class ProgramTest(InstalledTest):
    def check_program(self) -> None:
        self.roux("init")
        self.roux("build")
        rows = self.roux("show", "totals", "--format", "csv").stdout
        self.assertEqual(rows, "region,units\nnorth,16\nsouth,16\nwest,4\n")

        self.space.write("chart.md", NOTEBOOK)
        self.roux("notebook", "export", "chart.md", "-o", "chart.html")
        self.assertIn("vega-lite", (self.space.folder / "chart.html").read_text())
        with served(self.space) as server:
            self.assertIn(b"@codemirror/view", server.fetch("GET", "/app.js").body)

    def dpkg(self, *arguments: str | Path) -> str:
        """Its root is the workspace's, so this machine is left as it is."""
        root = self.space.folder / "root"
        # The package's scripts call ldconfig, and the root has no shell in which to confine them.
        self.space.write("ldconfig", "#!/bin/sh\n")
        (self.space.folder / "ldconfig").chmod(0o755)
        path = f"PATH={self.space.folder}:/usr/sbin:/usr/bin:/sbin:/bin"
        options = (f"--root={root}", f"--log={root}.log", "--force-not-root,script-chrootless")
        return self.output_of("env", path, "dpkg", *options, *arguments)

    def field(self, name: str) -> str:
        return self.output_of("dpkg-deb", "--field", self.installed.package, name).strip()

    def test_from_a_clone(self) -> None:
        self.check_program()
        header = (self.installed.prefix / "include/roux_udf.h").read_text()
        self.assertEqual(header, self.roux("udf", "header").stdout)

    def test_from_the_package(self) -> None:
        root = self.space.folder / "root"
        (root / "var/lib/dpkg").mkdir(parents=True)
        # Told what this machine has, dpkg checks that the dependencies can be met.
        shutil.copy("/var/lib/dpkg/status", root / "var/lib/dpkg")
        self.dpkg("--install", self.installed.package)
        self.use(root / "usr")
        self.check_program()

        version = self.roux("--version").stdout.split()[1]
        architecture = self.output_of("dpkg", "--print-architecture").strip()
        self.assertEqual(self.installed.package.name, f"roux_{version}_{architecture}.deb")
        self.assertNotIn(".symtab", self.output_of("readelf", "--sections", root / "usr/bin/roux"))
        self.assertIn("MIT License", (root / "usr/share/doc/roux/copyright").read_text())
        self.assertTrue(list(root.glob("usr/lib/*/libroux.so.0")))

        self.dpkg("--purge", "roux")
        self.assertEqual([file for file in root.glob("usr/**/*") if not file.is_dir()], [])

    def test_package_depends_on_each_library(self) -> None:
        depends = {item.split()[0] for item in self.field("Depends").split(",")}
        needed = re.findall(r"NEEDED +(\S+)", self.output_of("objdump", "-p", *self.command()))
        self.assertIn("libsqlite3.so.0", needed)
        provided = {Path(line).name for line in self.output_of("dpkg", "-L", *depends).splitlines()}
        self.assertEqual(set(needed) - provided, set())
        self.assertIn("tzdata", depends)

    def test_no_package_without_the_web_app(self) -> None:
        self.output_of("cmake", "-S", ROOT, "-B", ".", "-G", "Ninja", "-DROUX_TESTS=OFF")
        self.space.write("app.js", "")  # as a build without npm leaves it
        result = self.space.run(["cpack"])
        self.assertNotEqual(result.returncode, 0)
        self.assertIn("built without the web app", result.stderr)
        self.assertEqual(list(self.space.folder.glob("*.deb")), [])
