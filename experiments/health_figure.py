"""Draw the health example and take a picture of its report. The second needs Chromium."""

import shutil
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

import satcausal as sc
from experiments.publish import DOCS


def main() -> None:
    result = sc.integrate(DOCS.parent / "examples" / "health" / "studies.toml")
    result.save(DOCS / "figures" / "health.svg")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        result.save(report := Path(folder, "report.html"))
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1280, "height": 680}, device_scale_factor=1.5)
        page.goto(f"{report.as_uri()}#a=exercise&b=artery_wall")
        page.wait_for_selector("#verdict")
        page.screenshot(path=DOCS / "figures" / "report.png")


if __name__ == "__main__":
    main()
