"""Shows a page in headless Chromium, and works it with real keys and taps through the DevTools protocol."""

import base64
import contextlib
import fcntl
import json
import os
import select
import shutil
import signal
import subprocess

import pytest

TIMEOUT_SECONDS = 120
DESKTOP = 1280
PHONE = 390
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36}
KEY_CODES |= {"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40}

# The contrast of the elements' paint with what is behind them, by WCAG's formula.
CONTRAST = """(elements, property) => {
  const numbers = (colour) => colour.match(/[\\d.]+/g).map(Number);
  const light = (colour) => [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => {
    const part = numbers(colour)[i] / 255;
    return sum + weight * (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
  }, 0.05);
  const behind = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return numbers(colour)[3] === 0 ? behind(element.parentElement) : colour;
  };
  return elements.map((element) => {
    const own = property === "color" ? getComputedStyle(element).color : behind(element);
    const ratio = light(own) / light(behind(property === "color" ? element : element.parentElement));
    return Math.max(ratio, 1 / ratio);
  });
}"""


def high_pipe():
    """Its ends are not 3 or 4, to which the shell moves them for Chromium."""
    ends = os.pipe()
    moved = [fcntl.fcntl(end, fcntl.F_DUPFD_CLOEXEC, 5) for end in ends]
    for end in ends:
        os.close(end)
    return moved


class Browser:
    """One Chromium with one tab. A script's error on the page fails the test."""

    def __init__(self, directory):
        chromium = shutil.which("chromium")
        if not chromium:
            pytest.fail("install Debian's chromium package", pytrace=False)
        self.directory = directory
        self.unread = b""
        self.events = []
        self.calls = 0
        self.session = None
        flags = ["--headless", "--remote-debugging-pipe", "--disable-background-networking", "--disable-component-update"]
        flags += ["--disable-gpu", "--disable-smooth-scrolling", "--no-first-run", f"--user-data-dir={directory}/profile"]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        (its_input, self.output), (self.input, its_output) = high_pipe(), high_pipe()
        with open(directory / "chromium.log", "w") as log:
            self.process = subprocess.Popen(
                ["bash", "-c", f'exec "$@" 3<&{its_input} 4>&{its_output}', "bash", chromium, *flags, "about:blank"],
                pass_fds=(its_input, its_output),
                env={"PATH": os.defpath, "HOME": str(directory), "LC_ALL": "C.UTF-8"},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        os.close(its_input)
        os.close(its_output)

    def attach(self):
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        os.close(self.output)  # Chromium ends when its pipe does.
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(TIMEOUT_SECONDS)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        os.close(self.input)

    def receive(self):
        while b"\0" not in self.unread:
            ready, _, _ = select.select([self.input], [], [], TIMEOUT_SECONDS)
            more = os.read(self.input, 1 << 20) if ready else b""
            assert more, "Chromium does not answer:\n" + (self.directory / "chromium.log").read_text()
            self.unread += more
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        assert message.get("method") != "Runtime.exceptionThrown", message
        self.events.append(message.get("method"))
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params} | ({"sessionId": self.session} if self.session else {})
        os.write(self.output, json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def open(self, page, fragment="", width=DESKTOP, scheme="light", forced=False, scripts=True):
        # Each has a new name, or Chromium would only move to the fragment.
        path = self.directory / f"page-{self.calls}.html"
        path.write_text(page, encoding="utf-8")
        media = {"prefers-color-scheme": scheme, "forced-colors": "active" if forced else "none"}
        self.call("Emulation.setEmulatedMedia", features=[{"name": name, "value": value} for name, value in media.items()])
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=844, deviceScaleFactor=1, mobile=width == PHONE)
        self.call("Emulation.setTouchEmulationEnabled", enabled=width == PHONE)
        self.call("Emulation.setScriptExecutionDisabled", value=not scripts)
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri() + fragment)
        while "Page.loadEventFired" not in self.events:
            self.receive()
        return self

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def over(self, selector, function):
        """Calls a JavaScript function with the list of the selected elements that are on show."""
        return self.evaluate(f"({function})([...document.querySelectorAll({json.dumps(selector)})].filter((one) => one.checkVisibility()))")

    def each(self, selector, expression):
        return self.over(selector, f"(all) => all.map((one) => {expression})")

    def texts(self, selector):
        return self.each(selector, "one.textContent")

    def boxes(self, selector):
        return self.each(selector, "one.getBoundingClientRect().toJSON()")

    def least_contrast(self, selector, paint="color"):
        return min(self.over(selector, f"(all) => ({CONTRAST})(all, {json.dumps(paint)})"))

    def page_width(self):
        return self.evaluate("document.documentElement.scrollWidth")

    def focused(self, expression="one.id"):
        return self.evaluate(f"((one) => {expression})(document.activeElement)")

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else "" if key in KEY_CODES else key
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text, windowsVirtualKeyCode=KEY_CODES.get(key, 0))

    def tab_to(self, selector, most=30):
        for _ in range(most):
            self.press("Tab")
            if self.focused(f"one.matches({json.dumps(selector)})"):
                return
        pytest.fail(f"{most} presses of Tab do not reach {selector}")

    def tap(self, selector, across=0.5):
        """Touches the first such element, at a fraction of its width."""
        self.over(selector, "([first]) => first.scrollIntoView({block: 'center'})")
        box = self.boxes(selector)[0]
        point = {"x": box["x"] + across * box["width"], "y": box["y"] + box["height"] / 2}
        self.evaluate("window.clicked = new Promise((done) => addEventListener('click', () => done(), {once: true})); null")
        self.call("Input.dispatchTouchEvent", type="touchStart", touchPoints=[point])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.evaluate("window.clicked")

    def choose(self, **values):
        """Sets fields by their ids. A list's popup is not part of the page, so it cannot be tapped."""
        for name, value in values.items():
            events = "for (const kind of ['input', 'change']) one.dispatchEvent(new Event(kind))"
            self.over(f"#{name}", f"([one]) => {{ one.value = {json.dumps(value)}; {events} }}")

    def picture(self):
        """The screen, as a PNG."""
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])


@pytest.fixture(scope="module", name="browser")
def browser_fixture(tmp_path_factory):
    browser = Browser(tmp_path_factory.mktemp("browser"))
    with contextlib.closing(browser):
        browser.attach()
        yield browser
