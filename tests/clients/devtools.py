"""Using a page as a person does, through Chromium's DevTools protocol. The browser itself makes
the events, so it scrolls, focuses and cancels touches as it would for a real hand."""

import base64
import io
import json
import os
import select
from contextlib import contextmanager

import numpy as np
from browser import chromium
from PIL import Image

CTRL, SHIFT = 2, 8
BUTTONS = {"left": 1, "right": 2}


class Tab:
    def __init__(self, process):
        self.process, self.unread, self.calls, self.events = process, b"", 0, []
        self.session = None
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)["sessionId"]
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 240)[0], "the page never answered"
            more = os.read(self.process.stdout.fileno(), 1 << 20)
            assert more, "chromium has ended: see chromium.log"
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def send(self, method, **params):
        self.calls += 1
        session = {"sessionId": self.session} if self.session else {}
        message = {"id": self.calls, "method": method, "params": params, **session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def call(self, method, **params):
        self.send(method, **params)
        while (reply := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, url, width, height, touch=False, scripts=True):
        screen = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": touch}
        self.call("Emulation.setDeviceMetricsOverride", **screen)
        self.call("Emulation.setTouchEmulationEnabled", enabled=touch, maxTouchPoints=5)
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self.receive()

    def errors(self):
        """What the page threw, or the browser objected to, since it was opened."""
        return [
            event["params"]
            for event in self.events
            if event["method"] == "Runtime.exceptionThrown"
            or event["params"].get("entry", {}).get("level") == "error"
            or "INVALID_" in event["params"].get("entry", {}).get("text", "")
        ]

    def value(self, expression):
        options = {"awaitPromise": True, "returnByValue": True}
        outcome = self.call("Runtime.evaluate", expression=expression, **options)
        assert "exceptionDetails" not in outcome, outcome
        return outcome["result"].get("value")

    def wait_for(self, condition):
        frame = "await new Promise(requestAnimationFrame)"
        self.value(f"(async () => {{ do {frame}; while (!({condition})); }})()")

    def of(self, selector, expression):
        return self.value(f"document.querySelector({json.dumps(selector)}).{expression}")

    def box(self, selector):
        return self.of(selector, "getBoundingClientRect().toJSON()")

    def middle(self, selector):
        box = self.box(selector)
        return np.round([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def screenshot(self):
        png = self.call("Page.captureScreenshot", optimizeForSpeed=True)["data"]
        return Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")

    def mouse(self, kind, at, **more):
        self.call("Input.dispatchMouseEvent", type=kind, x=float(at[0]), y=float(at[1]), **more)

    def click(self, at, count=1):
        for kind in ("mousePressed", "mouseReleased"):
            self.mouse(kind, at, button="left", clickCount=count)

    def press(self, selector):
        self.of(selector, "scrollIntoView({block: 'nearest'})")
        self.click(self.middle(selector))

    def drag(self, start, by, button="left", modifiers=0):
        held = {"button": button, "modifiers": modifiers}
        self.mouse("mousePressed", start, clickCount=1, **held)
        for share in (0.5, 1):
            self.mouse("mouseMoved", start + share * np.array(by), buttons=BUTTONS[button], **held)
        self.mouse("mouseReleased", start + by, clickCount=1, **held)

    def wheel(self, at, pixels, modifiers=0):
        self.mouse("mouseWheel", at, deltaX=0, deltaY=float(pixels), modifiers=modifiers)

    def keys(self, *keys):
        """In one burst, so that the page need not draw after each."""
        for key in keys:
            self.send("Input.dispatchKeyEvent", type="keyDown", key=key)
        self.call("Input.dispatchKeyEvent", type="keyUp", key=keys[-1])

    def touch(self, starts, ends, steps=4):
        """Fingers that go down together, move in straight lines, and lift."""
        for step, places in enumerate(np.linspace(starts, ends, steps + 1)):
            points = [{"id": i, "x": x, "y": y} for i, (x, y) in enumerate(places)]
            kind = "touchMove" if step else "touchStart"
            self.call("Input.dispatchTouchEvent", type=kind, touchPoints=points)
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])


@contextmanager
def new_tab(flags=()):
    # Without the second, events are dropped until a page has been painted.
    driven = ["--remote-debugging-pipe", "--allow-pre-commit-input"]
    with chromium("about:blank", [*driven, *flags]) as process:
        yield Tab(process)
