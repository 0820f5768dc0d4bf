"""Starting the app on a loopback port, and working it as a user does."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Server:
    url: str
    workspace: Path
    port: int


@contextmanager
def serve(folder, program=None, port=0, **environment):
    """A server whose working directory is `folder`, with its workspace and log inside.

    `program` is a command that takes `--port`; by default it is Streamlit on the checkout. With
    the `port` of an earlier server, that one's tabs connect again.
    """
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("127.0.0.1", port))
        port = probe.getsockname()[1]
    workspace, log = folder / "workspace", folder / "server.log"
    command = [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]
    command += ["--server.port", str(port), "--server.headless", "true"]
    if program:
        command = [*program, "--port", str(port)]
    temporary = dict.fromkeys(("TMPDIR", "TEMP"), str(folder))
    variables = {**os.environ, **temporary, "ARCHESONG_WORKSPACE": str(workspace), **environment}
    with log.open("ab") as output:
        process = subprocess.Popen(command, cwd=folder, env=variables, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while not _listens(port):
            assert process.poll() is None, log.read_text()
            assert time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield Server(f"http://127.0.0.1:{port}", workspace, port)
    finally:
        process.kill()
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class App:
    """One tab. `page` is Playwright's page, and `main` all of it but the sidebar."""

    # Long enough for numba to compile on a busy machine.
    TIMEOUT = 180_000

    def __init__(self, page, server):
        self.page, self.server = page, server
        self.main = page.get_by_test_id("stMain")
        self.sidebar = page.get_by_test_id("stSidebar")
        page.set_default_timeout(self.TIMEOUT)

    def open(self, address=""):
        """Follow a cold link, such as "identify" or "archetypes?atoms=4"."""
        self.page.goto(f"{self.server.url}/{address}")
        self.page.locator("h1, [data-testid=stException]").first.wait_for()
        return self.settle()

    def go(self, title):
        """Follow a link in the sidebar."""
        self.sidebar.get_by_role("link", name=title).click()
        return self.settle()

    def settle(self):
        """Wait until the script has run and its elements are drawn. Fail on a traceback."""
        self.page.wait_for_timeout(300)
        self.page.locator("[data-testid=stApp][data-test-script-state=notRunning]").wait_for()
        self.page.wait_for_function("!document.querySelector('[data-testid=stSkeleton]')")
        tracebacks = self.page.get_by_test_id("stException").all_inner_texts()
        assert not tracebacks, tracebacks[0]
        return self

    def see(self, text):
        """Wait for visible text outside the sidebar. Fail at once on a traceback."""
        found = self.main.get_by_text(text).filter(visible=True)
        found.or_(self.page.get_by_test_id("stException")).first.wait_for()
        return self.settle()

    def click(self, name):
        self.page.get_by_role("button", name=name).filter(visible=True).first.click()
        return self.settle()

    def fill(self, label, text):
        box = self.page.get_by_role("textbox", name=label).filter(visible=True).first
        box.fill(text)
        box.blur()
        return self.settle()

    def choose(self, label, option):
        """Pick an option of a select box."""
        self.page.get_by_role("combobox", name=label).filter(visible=True).first.click()
        self.page.get_by_role("option", name=option).first.click()
        return self.settle()

    def chosen(self, label):
        """What a select box in the sidebar shows."""
        return self.sidebar.get_by_role("combobox", name=label).input_value()

    def upload(self, label, files):
        """Give files, or one folder, to the uploader with this label."""
        uploader = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        uploader.locator("input[type=file]").set_input_files(files)
        self.settle()
        self.page.wait_for_function(
            "!document.querySelector('[data-testid=stFileChipIconSpinner]')"
        )
        return self.settle()

    def download(self, name):
        """Click a download button, and return the path of the file."""
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).filter(visible=True).first.click()
        return download.value.path()

    def screenshot(self, name, height=720):
        """Save screenshots/NAME.png. A taller window shows more of a long page."""
        self.page.set_viewport_size({"width": 1280, "height": height})
        self.page.mouse.move(0, 0)
        self.settle()
        self.page.screenshot(path=ROOT / "screenshots" / f"{name}.png", animations="disabled")
        self.page.set_viewport_size({"width": 1280, "height": 720})
