import subprocess
import sys
from itertools import combinations, pairwise
from xml.etree import ElementTree

import pytest

from satcausal.api.result import Result
from satcausal.core.escaping import plain_text
from satcausal.records.record import Record
from satcausal.studies.findings import knowledge_findings
from satcausal.studies.knowledge import Knowledge
from satcausal.views import drawing
from satcausal.views.placement import positions
from tests.views.samples import AWKWARD, awkward_record, edge, large_record, summary_record


def parts(record, kind):
    return ElementTree.fromstring(drawing.picture(record, "svg")).findall(f".//{{*}}g[@class='{kind}']")


def test_lines_and_marks_are_drawn_as_the_record_has_them():
    def look(group):
        dashed = "stroke-dasharray" in group.find("{*}path").attrib
        return dashed, len(group.findall("{*}polygon")), len(group.findall("{*}ellipse"))

    looks = {group.find("{*}title").text: look(group) for group in parts(summary_record(), "edge")}
    assert looks["smoking->tar"] == (False, 1, 0)
    assert looks["tar->cancer"] == (False, 1, 1)
    assert looks["cancer->cough"] == (False, 2, 0)
    assert looks["tar->cough"] == looks["diet->cancer"] == (True, 0, 2)


def test_the_legend_names_the_lines_and_the_three_marks():
    text = drawing.picture(summary_record(), "svg").decode()
    assert all(
        word in text for word in ("INCOMPLETE", "Present", "Possible", "Undecided", "Arrowhead", "Tail", "Circle")
    )


def test_a_feedback_loop_is_two_arrows():
    assert len(parts(Record("asp", ("a", "b"), [edge("a", "b", "PPP-")]), "edge")) == 2


def test_names_stay_text():
    labels = {group.find("{*}text").text for group in parts(awkward_record(), "node")}
    assert labels == {plain_text(name) for name in AWKWARD}
    assert "<img src=x" not in Result(awkward_record())._repr_html_()


@pytest.mark.parametrize(("form", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_other_forms(form, start):
    assert drawing.picture(summary_record(), form).startswith(start)


def test_a_crowded_picture_keeps_the_present_edges_and_says_what_it_left_out(monkeypatch):
    record = large_record(100, 300)
    monkeypatch.setattr(drawing, "MOST_DRAWN", 250)
    solid = ["stroke-dasharray" not in group.find("{*}path").attrib for group in parts(record, "edge")]
    assert (len(solid), sum(solid)) == (250, sum(edge.status == "present" for edge in record.edges))
    assert f"{len(record.edges) - 250} least certain edges".encode() in drawing.picture(record, "svg")


@pytest.mark.parametrize("record", [large_record(100, 0), Record("pc", tuple("abcdefgh"), [], "cpdag")])
def test_no_two_nodes_overlap(record):
    places = positions(record).values()
    assert all(abs(x - u) > 60 or abs(y - v) > 60 for (x, y), (u, v) in combinations(places, 2))


def test_a_first_drawing_prints_nothing():
    code = """
import sys
from satcausal.records.record import Record
from satcausal.views.drawing import picture
picture(Record("pc", ("a", "b"), [], "cpdag"), "png")
print("after", file=sys.stderr)
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr == "after\n"


@pytest.mark.parametrize("size", [12, 150])
def test_tiers_are_drawn_in_order(size):
    record = large_record(size, 0)
    tiers = [record.variables[start::3] for start in range(3)]
    record.findings = knowledge_findings(Knowledge(tiers), record.variables)
    heights = {text.text: float(text.get("y")) for group in parts(record, "node") for text in group.findall("{*}text")}
    assert all(max(map(heights.get, early)) < min(map(heights.get, late)) for early, late in pairwise(tiers))
