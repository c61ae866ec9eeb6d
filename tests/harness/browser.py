"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import json
import os
import select
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any

from harness.workspace import Workspace, finish

PATIENCE_S = 120
FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--log-level=3",
    "--remote-debugging-pipe",
)
# Chromium reads commands from descriptor 3, and answers on 4.
LAUNCH = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null'


class Browser:
    """One tab."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.commands, self.answers = process.stdin, process.stdout
        self.unread = b""
        self.ids = count(1)
        self.events: list[dict[str, Any]] = []
        self.address: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.address = self.call("Target.attachToTarget", flatten=True, **tab)
        self.call("Page.enable")
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        self.call("Log.enable")

    def receive(self) -> dict[str, Any]:
        while b"\0" not in self.unread:
            assert select.select([self.answers], [], [], PATIENCE_S)[0], "Chromium is silent"
            more = os.read(self.answers.fileno(), 1 << 16)
            assert more, "Chromium ended early"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method: str, **parameters: object) -> int:
        number = next(self.ids)
        command = {"id": number, "method": method, "params": parameters} | self.address
        self.commands.write(json.dumps(command).encode() + b"\0")
        self.commands.flush()
        return number

    def call(self, method: str, **parameters: object) -> dict[str, Any]:
        number = self.send(method, **parameters)
        while (answer := self.receive()).get("id") != number:
            pass
        assert "result" in answer, answer
        return dict(answer["result"])

    def load(self, url: str) -> None:
        loaded = ("load", self.call("Page.navigate", url=url)["loaderId"])
        while not any(
            (event["params"].get("name"), event["params"].get("loaderId")) == loaded
            for event in self.events
        ):
            self.receive()

    def evaluate(self, script: str) -> object:
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector: str, expression: str = "e.textContent") -> list[Any]:
        """The value of `expression` for each element `e` that matches."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        values = self.evaluate(f"{elements}.map(e => {expression})")
        assert isinstance(values, list)
        return values

    def dispatch(self, selector: str, event: str) -> None:
        """Sends a mouse or pointer event to each element that matches."""
        sent = f"e.dispatchEvent(new PointerEvent('{event}', {{bubbles: true}}))"
        assert self.each(selector, sent), f"nothing matches {selector}"

    def resize(self, width: int) -> None:
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def complaints(self) -> list[str]:
        """What the browser itself has logged, such as what a page's policy stopped."""
        logged = (event for event in self.events if event["method"] == "Log.entryAdded")
        return [event["params"]["entry"]["text"] for event in logged]


@contextmanager
def browser(space: Workspace) -> Iterator[Browser]:
    flags = [*FLAGS, f"--user-data-dir={space.env['HOME']}/chromium"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    with space.start(["sh", "-c", LAUNCH, "sh", *flags]) as process:
        try:
            yield Browser(process)
        finally:
            # It ends when its pipe closes, and must have left the folder before that is removed.
            finish(process, timeout_s=PATIENCE_S)
