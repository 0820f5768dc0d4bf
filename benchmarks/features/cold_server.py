"""The first page of a new server, in Chromium, from the start of the process."""

import shutil
import time
from collections.abc import Sequence
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.browser.driver import App, serve

HEADER = "| Home, seconds | Listens | Title | An answer | The live model's answer |\n"
HEADER += "|---" + "|--:" * 4 + "|"


def home_row(title: str, folder: Path, program: Sequence[str] = (), **environment: str) -> str:
    """Start a server in `folder`, as `serve` does, and time what Home shows."""
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(App.TIMEOUT)
        began = time.perf_counter()
        with serve(folder, program, **environment) as server:
            times = [time.perf_counter() - began]
            page.goto(server.url, wait_until="commit")
            for selector in ("h1", ".st-key-answer h2", "text=has never heard this one"):
                page.locator(selector).wait_for()
                times.append(time.perf_counter() - began)
    return f"| {title} | {' | '.join(f'{seconds:.1f}' for seconds in times)} |"


def print_cold_server(folder: Path) -> None:
    print(f"\n{HEADER}")
    for title in ("A new workspace, whose sample model is yet to train", "Any later start"):
        print(home_row(title, folder), flush=True)
