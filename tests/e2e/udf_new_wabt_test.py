"""The toolchains' tests again, with a recent wabt in place of Debian's."""

import os
from pathlib import Path

from e2e import udf_test


class NewWabtTest(udf_test.ToolchainTest):
    def setUp(self) -> None:
        home = Path(os.environ.get("ROUX_NEW_WABT", Path.home() / ".cache/roux/wabt"))
        if not (home / "bin/wasm2c").exists():
            self.skipTest(f"{home} has no wabt; put micromamba on PATH, and ./dev test installs it")
        self.space.env["PATH"] = f"{home}/bin:{self.space.env['PATH']}"
