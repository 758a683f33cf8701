"""Make the README's pictures from a real run.

python benchmarks/screenshots.py --runs DIR RUN
"""

import argparse
import asyncio
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from audit.store.folder import DEFAULT_RUNS
from audit.store.views import Runs
from schemas.errors import PolivecError
from tui.app import AuditApp
from tui.screens.overview import OverviewScreen

IMAGES = Path(__file__).parents[1] / "docs" / "images"
QUIET = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --hide-scrollbars"""


async def tui_picture(runs: Path, run: str, target: Path) -> None:
    """The run's overview, in a window just tall enough for it."""
    app = AuditApp(runs)
    async with app.run_test(size=(110, 36)) as pilot:
        await app.push_screen(OverviewScreen(app.reader, run))
        await app.workers.wait_for_complete()
        await pilot.pause()
        chooser = app.screen.query_one("OptionList")
        spare = chooser.size.height - chooser.virtual_size.height - 1
        await pilot.resize_terminal(110, 36 - spare)
        await pilot.pause()
        svg = app.export_screenshot(title="audit tui")
    # The export asks a font server for its typeface. The picture should need no network.
    target.write_text(re.sub(r",\s*url\([^)]*\) format\([^)]*\)", "", svg), encoding="utf-8")


def report_picture(runs: Path, run: str, target: Path, chromium: str) -> None:
    audit = shutil.which("audit", path=Path(sys.executable).parent) or "audit"
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with TemporaryDirectory() as scratch:
        page, picture = Path(scratch, "report.html"), Path(scratch, "report.png")
        subprocess.run([audit, "report", "--runs", runs, "--output", page, "--", run], check=True)
        flags = [*QUIET.split(), f"--user-data-dir={scratch}/profile", "--window-size=1100,1300"]
        flags += ["--no-sandbox"] * as_root  # Chromium does not start as root without it.
        command = [chromium, *flags, f"--screenshot={picture}", page.as_uri()]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
        if not picture.exists():
            sys.exit(f"Chromium made no picture:\n{result.stderr}")
        shutil.copyfile(picture, target)


def main() -> None:
    parser = argparse.ArgumentParser(description="Save tui.svg and report.png of one run.")
    parser.add_argument("run")
    parser.add_argument("--runs", type=Path, default=DEFAULT_RUNS)
    parser.add_argument("--output", type=Path, default=IMAGES, help="default: docs/images")
    options = parser.parse_args()
    try:
        with Runs(options.runs) as runs:
            runs.manifest(options.run)
    except PolivecError as error:
        sys.exit(str(error))
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        sys.exit("Chromium is not on PATH. Install it, and run this again.")
    options.output.mkdir(parents=True, exist_ok=True)
    asyncio.run(tui_picture(options.runs, options.run, options.output / "tui.svg"))
    report_picture(options.runs, options.run, options.output / "report.png", chromium)
    print(f"Wrote tui.svg and report.png in {options.output}")


if __name__ == "__main__":
    main()
