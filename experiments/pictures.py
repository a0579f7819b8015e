"""Draw the examples, and take a picture of the report. That needs Chromium."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import satcausal as sc
from experiments.publish import FIGURES, ROOT
from experiments.running import run_parts


def health() -> None:
    result = sc.integrate(ROOT / "examples/health/studies.toml")
    result.save(FIGURES / "health.svg")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        result.save(report := Path(folder, "report.html"))
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 680}, device_scale_factor=1.5)
        page.goto(f"{report.as_uri()}#a=exercise&b=artery_wall")
        page.wait_for_selector("#verdict")
        page.screenshot(path=FIGURES / "report.png")


def batch() -> None:
    with tempfile.TemporaryDirectory() as folder:
        table = sc.batch(ROOT / "examples/grid.toml", jobs=-1, journal=Path(folder, "journal"))
    table.save(FIGURES / "batch.svg")


if __name__ == "__main__":
    run_parts(health, batch)
