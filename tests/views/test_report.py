"""The report, in a real browser."""

import csv
import re
import shutil
from dataclasses import replace
from itertools import pairwise, permutations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import satcausal as sc
from satcausal.core.escaping import plain_text
from satcausal.records.findings import Finding
from satcausal.records.record import Conflict, Edge, Record, Regime
from satcausal.views.edge_filter import forward, select
from satcausal.views.probable import probability_text
from tests.effects.cases import planted
from tests.views.samples import AWKWARD, awkward_record, edge, large_record, sized_record, summary_record

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no chromium on PATH")
    with playwright.sync_playwright() as driver:
        yield (launched := driver.chromium.launch(executable_path=chromium, args=OFFLINE))
        launched.close()


@pytest.fixture(scope="module")
def health():
    return sc.integrate("examples/health/studies.toml")


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a record's report, and fails on any script error, dialog or request for another file."""
    path, trouble, pages = tmp_path / "report.html", [], []

    def show(record, view="", **device):
        sc.Result(record).save(path)
        pages.append(page := browser.new_page(**device))
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda to: to.url.startswith((path.as_uri(), "data:", "blob:")) or trouble.append(to.url))
        page.goto(f"{path.as_uri()}#{view}")
        page.wait_for_selector("#edges th")
        return page

    yield show
    for page in pages:
        page.close()
    assert not trouble


def middle_of(page, pair):
    line = page.locator(f'#graph [data-pair="{pair}"] .line')
    line.scroll_into_view_if_needed()
    middle = """line => {
        const {x, y} = line.getPointAtLength(line.getTotalLength() / 2).matrixTransform(line.getScreenCTM());
        return [x, y];
    }"""
    return line.evaluate(middle)


def ask(page, a, b):
    page.select_option("#cause", label=a)
    page.select_option("#outcome", label=b)
    return page.inner_text("#evidence")


def drawn(page, kind=".edge"):
    return set(page.locator(f"#graph {kind} title").all_text_contents())


def tabled(page):
    return set(page.locator("#edges tbody a").all_text_contents())


def nodes(page):
    boxes = "texts => texts.map(text => [text.textContent, text.getBoundingClientRect().toJSON()])"
    return dict(page.locator("#graph .node text").evaluate_all(boxes))


def reload(page):
    page.reload()
    page.wait_for_selector("#edges th")


def downloaded(page, kind):
    with page.expect_download() as download:
        page.click(f"[data-save={kind}]")
    return download.value.path()


def test_the_readmes_question_is_answered(opened, health):
    page = opened(health.record)
    panel = ask(page, "exercise", "artery_wall")
    assert page.inner_text("#verdict").startswith("Yes, with probability") and "present" in panel
    assert page.locator("#paths li").first.inner_text() == "exercise → weight → blood_pressure → artery_wall"
    assert len(drawn(page, ".lit")) == 3 and "Total effect −0." in panel
    assert "In trial, " in (why := page.locator(".why").first.text_content()) and "Suppose that exercise does" in why


def test_every_pair_has_the_librarys_probability_and_status(opened, health):
    page = opened(health.record)
    for a, b in list(permutations(health.variables, 2))[::5]:
        panel = ask(page, a, b)
        assert f"probability {probability_text(health.probability(a, b, 'causes'))}." in page.inner_text("#verdict")
        assert f"Status: {health.causes(a, b)}." in panel


def test_no_edge_does_not_read_as_no_effect(opened):
    panel = ask(opened(sized_record()), "smoking", "cancer")
    assert "is smoking → tar → cancer, with probability 0.94" in panel and "For: In survey, smoking and tar" in panel
    assert "Probably, with probability 0.94" in panel and "Total effect −0.16" in panel
    assert "a partial correlation above 0.08" in panel and "does not mean no effect" in panel


def test_the_first_screen_has_the_best_graph_in_tiers_and_what_matters_most(opened):
    page = opened(sized_record())
    assert drawn(page) == {"age --> smoking", "smoking --> tar", "tar --> cancer", "cancer o-> cough"}
    heights = {name: box["y"] for name, box in nodes(page).items()}
    for early, late in pairwise([["age"], ["smoking", "diet"], ["tar", "cancer", "cough"]]):
        assert max(map(heights.get, early)) < min(map(heights.get, late))
    assert page.locator("#headlines a").all_inner_texts()[:2] == ["tar raises cancer", "smoking lowers tar"]
    assert "A column was constant" in page.inner_text("#problems")
    assert {"−0.32 ✓", "+0.50", "(0.96)"} <= set(page.locator("#graph .label").all_text_contents())
    for part in ("#graph", "#problems"):
        box = page.locator(part).bounding_box()
        assert box["y"] + box["height"] <= page.viewport_size["height"]


def test_graph_table_and_panel_follow_the_slider_as_the_library_does(opened):
    page = opened(record := sized_record(), "a=diet&b=cancer")
    for least in (0, 0.4, 0.41, 0.97):
        page.fill("#least", str(least))
        table = sc.Result(record).filter(min_probability=least).to_frame()
        assert drawn(page) == tabled(page) == set(table.a + " " + table.marks + " " + table.b)
        assert ("leaves this edge out" in page.inner_text("#evidence")) == (least > 0.4)


def test_small_edges_can_be_left_out_but_not_those_of_two_signs(opened):
    record = sized_record()
    turning = replace(record.edges[2].effect, sign="trough", size=0.01, cause=record.edges[0].a)
    record.edges[0] = replace(record.edges[0], effect=turning)
    (page := opened(record)).select_option("#size", "0.5")
    reload(page)
    assert drawn(page) == tabled(page) == {"age --> smoking", "tar --> cancer"}
    assert "size 0.5 or more" in page.inner_text("#showing") and "Falls, then rises" in page.inner_text("#key")
    assert "age lowers, then raises smoking" in page.inner_text("#headlines")
    page.select_option("#size", "")
    assert "Total effect" not in ask(page, "age", "tar")


def test_a_path_without_a_size_is_left_out_of_the_effect_and_named(opened):
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 3000))
    group = np.digitize(0.5 * x + rng.normal(size=3000), [-0.5, 0.5])
    frame = pd.DataFrame({"x": x, "group": np.array([*"pqr"])[group], "y": x + 0.5 * (group == 0) + noise})
    record = sc.integrate([frame], knowledge={"tiers": [["x"], ["group"], ["y"]]}, no_confounders=True).record
    panel = ask(opened(record), "x", "y")
    assert f"Effect {record.edge_between('x', 'y').effect.size:+.2f}" in panel and "are left out" in panel


def test_a_reversed_column_leads_the_problems_once(opened):
    page = opened(sc.integrate(planted(reverse="c"), support=False).record)
    problems = page.locator("#problems li").all_inner_texts()
    assert problems[0] == "c seems coded the other way round in s3." and str(problems).count("other way round") == 1
    page.locator("#differences a").first.click()
    assert page.locator(".forest tr").count() == 5


def test_no_button_or_number_hides_a_variable_or_a_short_edge(opened, health):
    page = opened(health.record)
    assert page.locator(".tools").bounding_box()["y"] >= sum(
        page.locator("#viewport").bounding_box()[k] for k in ("y", "height")
    )
    hidden = """() => [...document.querySelectorAll('#graph .edge .line')].flatMap(line => [0, 1].map(end => {
        const {x, y} = line.getPointAtLength(end * line.getTotalLength()).matrixTransform(line.getScreenCTM());
        return document.elementFromPoint(x, y)?.closest('.label');
    })).filter(Boolean).length"""
    assert page.locator("#graph .label").count() >= 5 and page.evaluate(hidden) == 0


def test_a_click_on_an_edge_shows_its_forest_and_its_findings_kept_and_dropped(opened):
    page = opened(sized_record())
    page.mouse.click(*middle_of(page, "1,2"))
    assert [" ".join(row.split()) for row in page.locator(".forest tr").all_inner_texts()] == [
        "survey −0.30 (−0.36 to −0.24)",
        "clinic −0.50 (−0.75 to −0.25)",
        "Pooled −0.32 (−0.42 to −0.22)",
    ]
    survey, clinic = (mark.bounding_box()["x"] for mark in page.locator(".forest rect").all())
    assert clinic < survey
    assert "p = 2.6e-869; n = 900" in page.inner_text("#about") and "I² 57%" in page.inner_text("#evidence")
    (dropped,) = page.locator("#evidence .dropped").all_inner_texts()
    assert "In clinic, smoking and tar are independent given cough" in dropped
    ask(page, "tar", "smoking")
    assert "(tiers), tar does not cause smoking," in page.inner_text("#about")


def test_a_conflict_shows_both_sides_and_leads_to_its_pair(opened):
    page = opened(summary_record(), "support=2%2B")
    conflict = page.inner_text(".conflict")
    assert "In clinic, smoking and tar are independent" in conflict and "In survey, smoking and tar stay" in conflict
    assert page.inner_text("#by-study") == "1 from clinic"
    page.click(".conflict a")
    assert "Does smoking cause tar?" in page.inner_text("#evidence") and "support" in page.url


def test_only_studies_that_could_tell_are_counted(opened):
    rng, studies = np.random.default_rng(0), []
    for name, recorded in (("full", 400), ("half", 200), ("few", 5)):
        age, ca = rng.normal(size=(2, 400))
        frame = pd.DataFrame({"age": age, "ca": np.where(np.arange(400) < recorded, ca, np.nan)})
        studies.append(sc.Study(frame.assign(num=age + ca + rng.normal(size=400)), name=name))
    record = sc.integrate(studies).record
    found = record.edge_between("ca", "num")
    assert (found.inseparable, found.together) == (2, 2)
    page = opened(record, "a=ca&b=num")
    assert "inseparable in 2 of 2 studies" in page.inner_text("#evidence")
    assert page.inner_text("#about").count("ca and num stay dependent") == 2
    assert page.locator("#overlap tbody tr:has-text('ca') td").all_inner_texts() == ["5", "400", "200"]


def test_a_pooled_test_is_listed_once(opened):
    copies = [Finding("adjacent", ("a", "b"), study, (), 9.0, -20.0, 300, 3) for study in "xyz"]
    studies = [Regime(study, ("a", "b")) for study in "xyz"]
    page = opened(Record("combine", ("a", "b"), [edge("a", "b", "P???")], studies=studies, findings=copies), "a=a&b=b")
    (said,) = page.locator("#about li").all_inner_texts()
    assert said.startswith("In x, y and z, a and b stay dependent")


def test_the_view_and_the_result_can_be_taken_away(opened, health):
    page = opened(health.record, "least=0.9&around=weight")
    picture = ElementTree.parse(downloaded(page, "svg"))
    assert {title.text for title in picture.findall(".//{*}title")} == drawn(page) != set()
    assert "probability 0.9 or more; within 1 step" in " ".join(picture.getroot().itertext())
    width, height = (float(picture.getroot().get(side)) for side in ("width", "height"))
    pixels = pytest.importorskip("matplotlib.image").imread(downloaded(page, "png").open("rb"))
    assert pixels.shape[:2] == pytest.approx((3 * height, 3 * width), abs=1) and 0.9 < pixels[..., :3].mean() < 0.999
    rows = list(csv.DictReader(downloaded(page, "csv").read_text("utf-8-sig").splitlines()))
    assert [float(row["probability"]) for row in rows] == list(health.to_frame().probability)
    assert sc.load(downloaded(page, "json")).edges == health.edges
    methods = downloaded(page, "txt").read_text("utf-8")
    assert all(words in methods for words in ("Triantafillou", "level of 0.01", "exercise in trial (hard)", "2,400"))


def test_a_figure_says_what_its_signs_mean_and_that_the_run_was_incomplete(opened):
    record = replace(sized_record(), complete=False)
    record.edges[1] = replace(record.edges[1], effect=replace(record.edges[1].effect, higher={"smoking": "daily"}))
    words = " ".join(ElementTree.parse(downloaded(page := opened(record), "svg")).getroot().itertext())
    assert "Signs are for smoking = daily" in words and "INCOMPLETE" in words
    assert "smoking (daily) lowers tar" in page.inner_text("#headlines")


def test_a_printout_names_its_filter(opened):
    page = opened(select(sized_record(), around="cancer"), "least=0.9")
    page.emulate_media(media="print")
    assert not page.is_visible("#controls") and page.locator("[data-save=json]").count() == 0
    for part in ("#showing", "#listing"):
        assert "probability 0.9 or more; only the edges at cancer" in page.inner_text(part) and page.is_visible(part)


def test_back_and_reload_keep_the_view(opened):
    page = opened(sized_record())
    page.fill("#least", "0.3")
    page.click("#edges a:has-text('diet --> cancer')")
    page.click("nav a:has-text('Studies')")
    reload(page)
    assert "Does diet cause cancer?" in page.inner_text("#evidence") and page.input_value("#least") == "0.3"
    page.go_back()
    assert page.is_visible("#found") and "diet --> cancer" in drawn(page)
    page.go_back()
    assert "diet --> cancer" not in drawn(page)


def test_the_page_works_by_keyboard(opened):
    page = opened(sized_record(), "a=age&b=smoking")
    page.focus("#outcome")
    for name in ("tar", "cancer"):
        page.keyboard.press("ArrowDown")
        assert f"Does age cause {name}?" in page.inner_text("#evidence")
    page.keyboard.press("Escape")
    page.evaluate(
        "window.cancelled = []; addEventListener('keydown', e => e.defaultPrevented && cancelled.push(e.key))"
    )
    page.locator("#edges a").first.focus()
    for key in ("Control+c", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#edges a").nth(1).inner_text() in page.inner_text("#evidence")
    assert page.evaluate("[document.activeElement.id, cancelled]") == ["side", []]


def test_on_a_phone_the_evidence_opens_on_screen_and_fingers_scroll_and_pinch(opened):
    page = opened(sized_record(), **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert max(link.bounding_box()["height"] for link in page.locator("#edges a").all()) < 25
    screen, graph = page.context.new_cdp_session(page), page.locator("#graph")

    def slide(*steps):
        for kind, points in [("touchStart", steps[0]), *(("touchMove", step) for step in steps[1:]), ("touchEnd", [])]:
            touches = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})

    page.click("#fit")
    box = page.locator("#viewport").bounding_box()
    slide(*([(200, box["y"] + 200 - 15 * step)] for step in range(10)))
    page.wait_for_function("() => scrollY > 50")
    reload(page)
    page.locator("#viewport").scroll_into_view_if_needed()
    before, y = graph.bounding_box()["width"], page.locator("#viewport").bounding_box()["y"] + 200
    slide(*([(160 - 8 * step, y), (220 + 8 * step, y)] for step in range(8)))
    assert graph.bounding_box()["width"] > 1.5 * before
    page.tap("#fit")
    page.touchscreen.tap(*middle_of(page, "1,2"))
    assert 0 < page.locator("#verdict").bounding_box()["y"] < 700
    page.tap("#close")
    page.evaluate("scrollTo(0, 0)")
    ask(page, "tar", "cancer")
    assert all(0 < nodes(page)[name]["y"] < page.locator("#side").bounding_box()["y"] for name in ("tar", "cancer"))


def test_the_filters_of_a_result_without_probabilities_agree_with_the_library(opened):
    page = opened(record := summary_record())
    assert len(drawn(page)) == len(record.edges) and page.locator("#least").count() == 0
    for group in ("possible", "unmeasured", "undecided"):
        page.uncheck(f"input[value={group}]")
    assert drawn(page) == {str(forward(one)) for one in select(record, "present").edges}
    for label, least in (("32+", 32), ("knowledge", float("inf")), ("1+", 1)):
        page.select_option("#support", label=label)
        assert drawn(page) == tabled(page) == {str(forward(one)) for one in select(record, min_support=least).edges}
    page.select_option("#support", label="32+")
    assert "smoking is a direct cause of tar," not in ask(page, "smoking", "tar")


def test_the_page_holds_the_overlap_assumptions_and_notes(opened):
    page = opened(summary_record())
    assert page.locator("#overlap tr:has-text('smoking') td").all_inner_texts() == ["900", "60 hard"]
    assert page.locator("#overlap tr:has-text('cancer') td").all_inner_texts() == ["", "60"]
    text = page.inner_text("body")
    assert all(words in text for words in ("INCOMPLETE", "no feedback loops", "was constant", "alpha", "Dropped: 1"))


def test_a_learners_report_shows_only_what_applies(opened):
    edges = [Edge("a", "b", "---", log_p=-40.0), Edge("b", "c", "---", log_p=-5.0)]
    page = opened(Record("pc", tuple("abc"), edges, "cpdag", settings={"alpha": 0.01}, notes=["Use `drop`."]))
    assert page.locator("#edges th").all_inner_texts() == ["Edge", "Status", "In the data"]
    assert page.locator("#edges td:nth-child(2)").all_inner_texts() == ["", "weak"]
    assert [line.get_attribute("stroke-dasharray") for line in page.locator("#graph .line").all()].count("none") == 1
    assert "`" not in (text := page.inner_text("body")) and "Use drop." in text and "upport" not in text
    assert "No edge was found" in ask(page, "a", "c")


def test_names_stay_text(opened):
    page = opened(awkward_record())
    assert page.locator("#graph .node text").all_text_contents() == [plain_text(name) for name in AWKWARD]
    for link in (page.locator("#edges a").first, page.locator(".conflict a")):
        link.click()
        assert f"{AWKWARD[0]} is a direct cause of =1+1" in page.inner_text("#evidence")
        page.click("#close")
    assert page.locator("img").count() == 0
    texts = {text.text for text in ElementTree.parse(downloaded(page, "svg")).findall(".//{*}text")}
    assert texts >= set(map(plain_text, AWKWARD))


def test_the_file_holds_no_rows(tmp_path):
    sizes = []
    for rows in (500, 50_000):
        cause, noise = np.random.default_rng(0).normal(size=(2, rows))
        sc.integrate([pd.DataFrame({"a": cause, "b": cause + noise})]).save(path := tmp_path / f"{rows}.html")
        sizes.append(path.stat().st_size)
    assert sizes[1] < sizes[0] + 1000 and not re.search(r'(src|href)="(?!#)', path.read_text("utf-8"))


def test_a_hundred_variables_are_readable_and_can_fill_the_window(opened):
    page = opened(large_record(100, 0))
    assert min(box["height"] for box in nodes(page).values()) >= 11
    page.click("#fill")
    assert page.locator("#viewport").bounding_box()["width"] > page.viewport_size["width"] - 20
    page.focus("#viewport")
    page.click("#closer")
    before = page.locator("#graph").bounding_box()["x"]
    page.mouse.move(600, 400)
    page.mouse.down()
    page.mouse.move(500, 400, steps=4)
    page.mouse.up()
    assert page.locator("#graph").bounding_box()["x"] < before - 50 and "a=" not in page.url


def test_a_thousand_variables_are_explored_by_neighbourhood(opened):
    page = opened(record := large_record(1000, 4000))
    page.fill("#search", "GENE150")
    page.press("#search", "Enter")
    near = {name for one in select(record, "present", around="gene150").edges for name in (one.a, one.b)}
    assert set(nodes(page)) == near
    page.select_option("#reach", "2")
    assert set(nodes(page)) > near


def test_a_large_learned_graph_leads_with_its_firmest_edges_and_shows_a_long_path_by_itself(opened):
    names = tuple(f"v{number}" for number in range(250))
    edges = [Edge(a, b, "-->", log_p=-20.0 - place) for place, (a, b) in enumerate(pairwise(names))]
    clash = Conflict(Finding("collider", names[:3], "one"))
    page = opened(Record("pc", names, edges, "cpdag", conflicts=[clash]))
    assert page.locator("#headlines a").first.inner_text() == "v248 is a direct cause of v249"
    ask(page, "v100", "v103")
    assert drawn(page) == tabled(page) == {"v100 --> v101", "v101 --> v102", "v102 --> v103"}
    assert set(nodes(page)) == set(names[100:104]) and page.inner_text("#verdict") == "Perhaps."
    ask(page, "v103", "v100")
    assert page.inner_text("#verdict") == "Not found." and len(nodes(page)) == 250


@pytest.mark.parametrize(
    ("record", "view", "device"),
    [
        (sized_record(), "", {}),
        (sized_record(), "a=smoking&b=tar", {}),
        (sized_record(), "a=smoking&b=tar", PHONE),
        (replace(summary_record(), overturned=["One test fell."]), "a=smoking&b=cancer&fill=1", {}),
    ],
)
def test_axe_finds_nothing_serious(opened, record, view, device):
    axe = pytest.importorskip("axe_playwright_python.sync_playwright").Axe()
    found = axe.run(opened(record, view, **device)).response["violations"]
    assert not [(one["id"], one["nodes"][0]["html"]) for one in found if one["impact"] in ("serious", "critical")]
