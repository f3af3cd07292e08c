"""Running a page in headless Chromium, against a server of our own on loopback."""

import json
import mimetypes
import os
import queue
import re
import shutil
import signal
import subprocess
import tempfile
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

FLAGS = [
    "--headless",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-dev-shm-usage",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
]

PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,"><body>
<script type="module">
const send = (outcome) => fetch("/outcome", {method: "POST", body: JSON.stringify(outcome)});
(async () => { SCRIPT })().then(
    (value) => send({value: value ?? null}),
    (error) => send({error: `${error}\\n${error?.stack}`}));
</script>"""


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, body=b"", headers=()):
        with suppress(ConnectionError):  # pages abandon requests
            self.send_response(status)
            for name, value in (("Content-Length", len(body)), *headers):
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def do_GET(self):
        name = unquote(urlsplit(self.path).path).lstrip("/")
        if not name:
            return self.reply(200, self.server.page.encode(), [("Content-Type", "text/html")])
        found = [folder / name for folder in self.server.folders if (folder / name).is_file()]
        if not found or ".." in Path(name).parts:
            return self.reply(404)
        body = found[0].read_bytes()
        kind = "text/javascript" if name.endswith(".mjs") else mimetypes.guess_type(name)[0]
        headers = [("Content-Type", kind or "application/octet-stream")]
        wanted = re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", ""))
        if not wanted or not self.server.knows_ranges:
            self.server.sent.append((name, len(body)))
            return self.reply(200, body, headers)
        first, last = int(wanted[1]), min(int(wanted[2]), len(body) - 1)
        headers.append(("Content-Range", f"bytes {first}-{last}/{len(body)}"))
        self.server.sent.append((name, last + 1 - first))
        self.reply(206, body[first : last + 1], headers)

    def do_POST(self):
        self.server.outcomes.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.reply(204)

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folders, page="", knows_ranges=True):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.folders = [Path(folder).resolve() for folder in folders]
        server.page, server.outcomes = page, queue.Queue()
        server.knows_ranges, server.sent = knows_ranges, []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def chromium(url, flags):
    """Gives the process. With --remote-debugging-pipe, its stdin and stdout are that pipe."""
    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    assert program, "chromium is not on PATH: install it, or name it in $CHROMIUM"
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        command = [program, *FLAGS, *as_root, *flags, f"--user-data-dir={profile}", url]
        with open("chromium.log", "w") as log:
            process = subprocess.Popen(
                ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            process.stdin.close()
            process.stdout.close()


def evaluate(script, folders=(".",), flags=(), timeout=240):
    """Run `script` as the body of an async function in an empty page, and give what it returns.

    The files of `folders` are served at the root, with byte ranges. To test a page, the script can
    load it in an iframe, which has the same origin. WebGL 2 works, in software.
    """
    with serving(folders, PAGE.replace("SCRIPT", script)) as server:
        with chromium(f"http://127.0.0.1:{server.server_port}/", flags):
            try:
                outcome = server.outcomes.get(timeout=timeout)
            except queue.Empty:
                outcome = {"error": "the page never answered\n" + Path("chromium.log").read_text()}
    assert "error" not in outcome, outcome["error"]
    return outcome["value"]
