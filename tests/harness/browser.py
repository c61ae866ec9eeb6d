"""Headless Chromium, driven through the DevTools protocol on a pair of pipes."""

import base64
import json
import os
import select
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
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
MODIFIERS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}
KEY_CODES = {"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, " ": 32, "End": 35, "Home": 36}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Delete": 46}
WAIT = """new Promise(done => {
    const end = Date.now() + %d;
    const look = () => (%s) ? done(true) : Date.now() > end ? done(false) : setTimeout(look, 20);
    look();
})"""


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
        self.call("Runtime.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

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
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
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

    def wait_until(self, condition: str) -> None:
        is_met = self.evaluate(WAIT % (PATIENCE_S * 500, condition))
        assert is_met, f"never {condition}\n{self.each('body', 'e.innerText')}\n{self.errors()}"

    def wait_for(self, selector: str, text: str = "") -> str:
        """For an element that matches and holds the text. Gives a script that finds it."""
        elements = f"[...document.querySelectorAll({json.dumps(selector)})]"
        element = f"{elements}.find(e => e.textContent.includes({json.dumps(text)}))"
        self.wait_until(element)
        return element

    def click(self, selector: str, text: str = "") -> None:
        """With the mouse, once there is such an element."""
        middle = self.evaluate(f"""(e => {{
            e.scrollIntoView({{block: 'nearest', inline: 'nearest'}});
            const box = e.getBoundingClientRect();
            return {{x: box.x + box.width / 2, y: box.y + box.height / 2}};
        }})({self.wait_for(selector, text)})""")
        assert isinstance(middle, dict)
        for kind in ("mouseMoved", "mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **middle)

    def type(self, text: str) -> None:
        """Where the focus is."""
        self.call("Input.insertText", text=text)

    def fill(self, selector: str, text: str) -> None:
        """Replaces the text of a field or an editor."""
        self.evaluate(f"{self.wait_for(selector)}.focus()")
        self.press("Control+a")
        self.type(text)

    def press(self, *chords: str) -> None:
        """Each is like "j", "Escape" or "Control+Enter"."""
        for chord in chords:
            *held, key = chord.split("+")
            code = KEY_CODES.get(key) or (ord(key.upper()) if key.isalnum() else 0)
            modifiers = sum(MODIFIERS[name] for name in held)
            event = {"key": key, "windowsVirtualKeyCode": code, "modifiers": modifiers}
            text = (
                "" if set(held) - {"Shift"} else "\r" if key == "Enter" else key * (len(key) == 1)
            )
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **event)
            self.call("Input.dispatchKeyEvent", type="keyUp", **event)

    def screenshot(self, path: Path | str) -> None:
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def prefer(self, scheme: str) -> None:
        """Has the system ask for "light" or "dark"."""
        feature = {"name": "prefers-color-scheme", "value": scheme}
        self.call("Emulation.setEmulatedMedia", features=[feature])

    def resize(self, width: int, height: int = 800) -> None:
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)

    def complaints(self) -> list[str]:
        """What the browser itself has logged, such as what a page's policy stopped."""
        logged = (event for event in self.events if event["method"] == "Log.entryAdded")
        return [event["params"]["entry"]["text"] for event in logged]

    def errors(self) -> list[str]:
        """Complaints other than of a server's answers, and what scripts have thrown or logged."""
        found = [text for text in self.complaints() if "responded with a status" not in text]
        kinds = ("Runtime.exceptionThrown", "Runtime.consoleAPICalled")
        return found + [json.dumps(e["params"]) for e in self.events if e["method"] in kinds]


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
