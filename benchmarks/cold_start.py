"""How long a new process takes to its first answer, as a command and as the app.

"First ever" has no compiled kernels and no sample model; "later" has both. The app is timed in
Chromium, from the start of the server.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, sync_playwright

from archesong.samples import SAMPLE_CALLS, SAMPLE_CLIPS
from tests.browser.driver import App, serve


def command_seconds(*arguments: object) -> float:
    began = time.perf_counter()
    command = [sys.executable, "-m", "archesong", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began


def app_seconds(browser: Browser, folder: Path, **environment: str) -> list[float]:
    """Until the server listens, and then until the title, an answer and the live model's answer."""
    with browser.new_context() as context:
        page = context.new_page()
        page.set_default_timeout(App.TIMEOUT)
        began = time.perf_counter()
        with serve(folder, **environment) as server:
            times = [time.perf_counter() - began]
            page.goto(server.url, wait_until="commit")
            for selector in ("h1", ".st-key-answer h2", "text=has never heard this one"):
                page.locator(selector).wait_for()
                times.append(time.perf_counter() - began)
    return times


def main() -> None:
    with TemporaryDirectory() as name, sync_playwright() as driver:
        folder = Path(name)
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        kernels = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
        print("| App, seconds | Listens | Title | An answer | The live model's answer |")
        print("|---|---|---|---|---|")
        for start in ("First ever", "Later"):
            times = app_seconds(browser, folder, **kernels)
            print(f"| {start} |", " | ".join(f"{seconds:.1f}" for seconds in times), "|")

        os.environ.update(kernels)
        model, clip = folder / "model.archesong", min(SAMPLE_CLIPS.iterdir())
        print("\n| Command | Seconds, median of 3 |\n|---|---|")
        for title, arguments in {
            "`--help`": ["--help"],
            "`train`, the 64 sample calls": ["train", SAMPLE_CALLS, "-o", model],
            "`classify`, one clip": ["classify", model, clip],
        }.items():
            print(f"| {title} | {median(command_seconds(*arguments) for _ in range(3)):.2f} |")


if __name__ == "__main__":
    main()
