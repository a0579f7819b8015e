"""The report, in a real browser."""

import shutil

import pytest

from satcausal.core.escaping import plain_text
from satcausal.views.edge_filter import forward, select
from satcausal.views.report.page import report
from tests.views.samples import AWKWARD, awkward_record, large_record, summary_record

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def tab():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=OFFLINE)
        yield browser.new_page()
        browser.close()


@pytest.fixture
def opened(tab, tmp_path):
    """Opens a record's report, and fails on any script error, dialog or request for another file."""
    path, trouble = tmp_path / "report.html", []
    watchers = {
        "pageerror": lambda error: trouble.append(error),
        "console": lambda message: trouble.append(message.text),
        "dialog": lambda dialog: (trouble.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.url == path.as_uri() or trouble.append(request.url),
    }
    for event, watcher in watchers.items():
        tab.on(event, watcher)

    def show(record):
        path.write_text(report(record), encoding="utf-8")
        tab.goto(path.as_uri())
        return tab

    yield show
    for event, watcher in watchers.items():
        tab.remove_listener(event, watcher)
    assert not trouble


def click_edge(page, pair):
    line = page.locator(f'#graph [data-pair="{pair}"] .line')
    line.scroll_into_view_if_needed()
    middle = """line => {
        const {x, y} = line.getPointAtLength(line.getTotalLength() / 2).matrixTransform(line.getScreenCTM());
        return [x, y];
    }"""
    page.mouse.click(*line.evaluate(middle))


def drawn(page):
    return set(page.locator("#graph .edge title").all_text_contents())


def test_a_click_on_an_edge_shows_its_findings_kept_and_dropped(opened):
    page = opened(summary_record())
    click_edge(page, "1,2")
    panel = page.inner_text("#evidence")
    assert "smoking is a direct cause of tar" in panel and "support 32+" in panel
    assert "p = 2.6e-869; n = 900" in panel and "tar causes neither age nor smoking" in panel
    (dropped,) = page.locator("#evidence .dropped").all_inner_texts()
    assert "In clinic, smoking and tar are independent given cough" in dropped
    assert "cancer" not in panel

    page.click("#edges tr:has-text('tar o-> cancer')")
    assert "(tiers), cancer does not cause tar," in page.inner_text("#evidence")


def test_an_absent_pair_can_be_looked_up(opened):
    page = opened(summary_record())
    page.fill("#search", "SMOK")
    page.press("#search", "Enter")
    page.select_option("#partner", label="cancer")
    assert "Absent" in (panel := page.inner_text("#evidence")) and "smoking and cancer are independent" in panel


def test_the_filters_agree_with_those_of_the_library(opened):
    record = summary_record()
    page = opened(record)
    assert len(drawn(page)) == len(record.edges)
    for group in ("possible", "unmeasured", "undecided"):
        page.uncheck(f"input[value={group}]")
    assert drawn(page) == {str(forward(edge)) for edge in select(record, "present").edges}
    for label, least in (("32+", 32), ("knowledge", float("inf")), ("1+", 1)):
        page.select_option("#support", label=label)
        expected = [forward(edge) for edge in select(record, min_support=least).edges]
        assert {(frozenset(title.split()[::2]), title.split()[1]) for title in drawn(page)} == {
            (frozenset((edge.a, edge.b)), edge.marks) for edge in expected
        }


def test_the_page_holds_the_overlap_conflicts_assumptions_and_notes(opened):
    page = opened(summary_record())
    assert page.locator("#overlap tr:has-text('smoking') td").all_inner_texts() == ["●", "hard"]
    assert page.locator("#overlap tr:has-text('cancer') td").all_inner_texts() == ["", "●"]
    text = page.inner_text("body")
    assert all(words in text for words in ("INCOMPLETE", "no feedback loops", "was constant", "alpha", "Dropped: 1"))


def test_names_stay_text(opened):
    page = opened(awkward_record())
    assert page.locator("#graph .node text").all_text_contents() == [plain_text(name) for name in AWKWARD]
    page.click("#edges tbody tr")
    assert f"{AWKWARD[0]} is a direct cause of =1+1" in page.inner_text("#evidence")
    assert page.locator("img").count() == 0


def test_a_large_graph_is_explored_by_neighbourhood(opened):
    record = large_record(300, 4000)
    page = opened(record)
    page.fill("#search", "gene150")
    near = {name for edge in select(record, "present", around="gene150").edges for name in (edge.a, edge.b)}
    assert set(page.locator("#graph .node text").all_text_contents()) == near
    page.select_option("#reach", "2")
    assert set(page.locator("#graph .node text").all_text_contents()) > near
