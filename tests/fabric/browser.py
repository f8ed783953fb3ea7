"""Keeps one headless Chromium for browser.sh, and talks to it over DevTools' pipes.

Each line of the input names a page and a script. The script runs in that page, and what it has seen is printed,
with an empty line after it. It may call devtools(METHOD, PARAMETERS) for a real click, key, window size or print.
"""
import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

Message = dict[str, Any]


class Browser:
    def __init__(self) -> None:
        # Chromium reads descriptor 3 and writes 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >chromium.log 2>&1', "-", "timeout", "-k", "1", "600",
             "chromium", "--headless", "--remote-debugging-pipe", *(["--no-sandbox"] if os.geteuid() == 0 else []),
             "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--disable-background-networking",
             "--disable-component-update", "--hide-scrollbars", f"--user-data-dir={Path.cwd()}/profile", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.sent = 0
        self.events: list[Message] = []
        self.session: Message = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Runtime.enable")
        self.call("Runtime.addBinding", name="tellDriver")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def receive(self) -> Message:
        assert self.process.stdout
        while b"\0" not in self.unread:
            if not (piece := self.process.stdout.read(1 << 20)):
                sys.exit("Chromium has ended: " + Path("chromium.log").read_text())
            self.unread += piece
        text, self.unread = self.unread.split(b"\0", 1)
        return dict(json.loads(text))

    def call(self, method: str, **params: object) -> Message:
        assert self.process.stdin
        self.sent += 1
        request = {"id": self.sent, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.sent:
            self.events.append(message)
        if "error" in message:
            sys.exit(f"{method}: {message['error']}")
        return dict(message["result"])

    def wait_for(self, event: str) -> Message:
        while True:
            message = self.events.pop(0) if self.events else self.receive()
            if message.get("method") == "Runtime.exceptionThrown":
                details = message["params"]["exceptionDetails"]
                print("error=" + json.dumps(details.get("exception", {}).get("description", details["text"])))
            if message.get("method") == event:
                return dict(message["params"])

    def serve(self, method: str, params: Message) -> object:
        """In place of a PDF, the script gets the text of each sheet."""
        result = self.call(method, **params)
        if method != "Page.printToPDF":
            return result
        Path("printed.pdf").write_bytes(base64.b64decode(result["data"]))
        return subprocess.check_output(["pdftotext", "-layout", "printed.pdf", "-"], text=True).split("\f")[:-1]

    def browse(self, page: Path, script: Path) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=1280, height=800, deviceScaleFactor=1, mobile=False)
        self.call("Page.navigate", url=page.resolve().as_uri())
        while self.wait_for("Page.frameNavigated")["frame"]["url"] == "about:blank":
            pass
        self.wait_for("Page.loadEventFired")
        self.call("Runtime.evaluate", expression="""(async () => {
            const see = (label, value) => tellDriver(JSON.stringify({seen: `${label}=${value}`}));
            const devtools = (method, params = {}) => new Promise(resolve => {
                window.answer = resolve;
                tellDriver(JSON.stringify({method, params}));
            });
            try { await eval(%s) } catch (error) { see('error', error.stack) }
            tellDriver('{}');
        })()""" % json.dumps("(async () => {" + script.read_text() + "\n})()"), allowUnsafeEvalBlockedByCSP=True)
        while request := json.loads(self.wait_for("Runtime.bindingCalled")["payload"]):
            if "seen" in request:
                print(request["seen"].replace("\n", " "))
            else:
                answer = self.serve(request["method"], request["params"])
                self.call("Runtime.evaluate", expression=f"answer({json.dumps(answer)})")


def main() -> None:
    browser = Browser()
    for line in sys.stdin:
        browser.browse(*map(Path, line.split()))
        print(flush=True)
    browser.process.communicate()


if __name__ == "__main__":
    main()
