"""The suite "install": Roux as a user has it, once the source and the build are gone."""

import atexit
import os
import shutil
import subprocess
import tempfile
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from harness.case import ROOT
from harness.e2e import ProductTest

# Nothing here measures speed, so the build is the quickest to make: no optimiser, no debugger.
QUICK_BUILD = {"CMAKE_BUILD_TYPE": "None", "CI": "true"}


@dataclass(frozen=True)
class Installed:
    prefix: Path  # made by ./dev install
    package: Path  # made by ./dev package


def run(*command: str | Path, cwd: Path, env: dict[str, str] | None = None) -> None:
    # A git hook that runs the tests names the user's own repository and index in these.
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    result = subprocess.run(
        command, cwd=cwd, env=inherited | (env or {}), capture_output=True, text=True, check=False
    )
    if result.returncode != 0:
        raise AssertionError(f"{' '.join(map(str, command))}\n{result.stdout}{result.stderr}")


def clone_checkout(folder: Path) -> Path:
    """What a clone would hold if all were committed. The checkout's own repository is not used."""
    origin = folder / "origin.git"
    no_settings = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ("git", f"--git-dir={origin}", f"--work-tree={ROOT}")
    author = ("-c", "user.name=test", "-c", "user.email=")
    for command in (
        ("git", "init", "--bare", str(origin)),
        (*git, "add", "--all"),
        (*git, *author, "commit", "--message=The checkout as it stands"),
        ("git", "clone", origin.as_uri(), str(folder / "source")),
    ):
        run(*command, cwd=ROOT, env=no_settings)
    shutil.rmtree(origin)
    return folder / "source"


def install(folder: Path) -> Installed:
    source = clone_checkout(folder)
    # This saves a download. They are installed anew unless they match package-lock.json.
    if (modules := ROOT / "web" / "node_modules").exists():
        run("cp", "-a", modules, "web", cwd=source)
    env = QUICK_BUILD | {"CCACHE_BASEDIR": str(source)}
    run("./dev", "install", folder / "prefix", cwd=source, env=env)
    run("./dev", "package", cwd=source, env=env)
    [package] = (file.rename(folder / file.name) for file in source.glob("*.deb"))
    shutil.rmtree(source)
    return Installed(folder / "prefix", package)


@cache
def install_once() -> Installed | AssertionError:
    folder = Path(tempfile.mkdtemp(prefix="roux-install-")).resolve()
    atexit.register(shutil.rmtree, folder)
    try:
        return install(folder)
    except AssertionError as failure:
        return failure


class InstalledTest(ProductTest):
    """All of these share one installation, which they leave as it is. `self.roux` runs its roux."""

    databases = ("sqlite",)
    installed: Installed
    _installing = threading.Lock()

    def setUp(self) -> None:
        with self._installing:
            result = install_once()
        if isinstance(result, AssertionError):
            self.fail(result)
        self.installed = result
        self.use(result.prefix)

    def use(self, prefix: Path) -> None:
        self.space.env["ROUX"] = str(prefix / "bin" / "roux")
        self.space.env["PATH"] = os.pathsep.join([str(prefix / "bin"), os.environ["PATH"]])

    def output_of(self, *command: str | Path) -> str:
        """Runs a command that must succeed."""
        result = self.space.run([str(word) for word in command])
        self.assertEqual(result.returncode, 0, f"{command}\n{result.stdout}{result.stderr}")
        return result.stdout
