"""From a folder of recordings to a stored scan, with no terminal."""

import csv
import shutil
from pathlib import Path

from archesong.samples import SAMPLE_SURVEY
from archesong.workspace import Workspace
from archesong.workspace.scans import create_scan
from tests.browser.driver import serve


def test_browse_try_scan_and_carry_on(visit, tmp_path):
    season = tmp_path / "home" / "Season *2026*"
    for site in sorted(SAMPLE_SURVEY.glob("*/"))[:2]:
        (season / site.name).mkdir(parents=True)
        for file in sorted(site.glob("*.ogg"))[:6]:
            shutil.copy(file, season / site.name)
    (season / "dead battery.wav").touch()

    with serve(tmp_path) as server:
        app = visit(server).open("scan")
        app.screenshot("scan-new")
        app.main.get_by_text("A folder on this computer").click()
        app.fill("Folder", str(tmp_path / "nowhere")).see("There is no folder or file")
        app.fill("Folder", str(season.parent)).click("Season *2026*").see(
            "1 recording and every recording in 2 folders"
        )
        app.click("Try a sample").see("Time needed").see("dead battery.wav”: is empty")
        app.screenshot("scan-trial", 1000)

        app.main.get_by_role("button", name="Scan", exact=True).click()
        app.see("12 of 13")
        app.open("scan").see("1 file could not be read")
        app.screenshot("scan-done", 900)
        with app.download("Download detections").open(encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        assert rows and all(row["clock"].startswith("2026-") for row in rows)
        assert {row["site"] for row in rows} <= {site.name for site in season.iterdir()}

        # What a server that was stopped in the middle leaves behind.
        workspace = Workspace(server.workspace)
        workspace.remember(create_scan(workspace, workspace.sample_model, [season], "Stopped"))
        app.open("scan").see("This scan stopped").click("Carry on").see("12 of 13")
        with app.download("Download detections").open(encoding="utf-8-sig") as file:
            assert len(list(csv.DictReader(file))) == len(rows)

        # The disk comes back under another name.
        disk = season.parent.rename(tmp_path / "other disk")
        app.open("review").see("12 recordings cannot be found")
        app.screenshot("review-missing")
        app.click("Find them").fill("Folder", str(server.workspace)).click("Look here")
        app.page.get_by_text("None of the missing recordings").wait_for()
        app.fill("Folder", str(disk)).screenshot("review-find")
        app.click("Look here").main.get_by_text("cannot be found").wait_for(state="hidden")
        app.open("scan")
        with app.download("Download detections").open(encoding="utf-8-sig") as file:
            moved = [row["file"] for row in csv.DictReader(file)]
        assert len(moved) == len(rows) and all(Path(file).is_file() for file in moved)


def test_a_visitor_uploads_and_sees_no_folders(visit, tmp_path):
    with serve(tmp_path, ARCHESONG_CLASSROOM="1") as server:
        app = visit(server).open("scan")
        assert not app.main.get_by_text("A folder on this computer").count()
        app.main.get_by_text("Upload", exact=True).click()
        app.upload("Recordings to scan", sorted(SAMPLE_SURVEY.rglob("*.ogg"))[:2])
        app.main.get_by_role("button", name="Scan", exact=True).click()
        app.see("2 of 2")
