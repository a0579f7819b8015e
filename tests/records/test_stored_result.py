"""A result of format 1, which every release must open. Its truth: genes -> tar <- smoking, tar -> cancer -> cough."""

import json
import re
from pathlib import Path
from typing import get_args

import pytest

import satcausal as sc
from satcausal.integrators.methods import INTEGRATORS
from satcausal.records.findings import Kind
from satcausal.records.methods import METHODS

STORED = Path(__file__).parents[1] / "stored" / "result-1.json"
CONTENT = json.loads(STORED.read_bytes())
PACKED = ("strength", "log_p", "rows", "pooled")


def holds(saved, stored):
    """Later releases may add keys."""
    if isinstance(stored, dict):
        return all(key in saved and holds(saved[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return len(saved) == len(stored) and all(map(holds, saved, stored))
    return saved == stored


def test_it_opens_whole(tmp_path):
    result = sc.load(STORED)
    result.save(tmp_path / "again.json")
    # Another zlib may pack the same numbers differently, so those are compared once unpacked.
    plain = [{key: study[key] for key in study if key not in PACKED} for study in CONTENT["separations"]]
    assert holds(json.loads((tmp_path / "again.json").read_bytes()), CONTENT | {"separations": plain})
    assert sc.load(tmp_path / "again.json").record == result.record
    separated = {study.study: study for study in result.record.separations}["trial"].find("cough", "tar")
    assert (separated.given, separated.n) == (("cancer",), 1000)


@pytest.mark.parametrize("path", sorted((STORED.parent / "methods-1").iterdir()), ids=lambda path: path.stem)
def test_what_only_one_method_has_opens_whole(path, tmp_path):
    result = sc.load(path)
    result.save(tmp_path / "again.json")
    stored = json.loads(path.read_bytes())["details"]
    assert stored and json.loads((tmp_path / "again.json").read_bytes())["details"] == stored == result.record.details
    assert all(result.explain(edge.a, edge.b).status == edge.status for edge in result.edges[:2])


@pytest.mark.parametrize("details", [[], {"example": 3}, {"optimal": True}])
def test_damaged_details_are_refused(details, tmp_path):
    (tmp_path / "bad.json").write_text(json.dumps(CONTENT | {"details": details}))
    with pytest.raises(sc.InputError, match="damaged"):
        sc.load(tmp_path / "bad.json")


def test_every_integrator_states_its_capabilities():
    assert all(METHODS[name].basis != "one-graph" for name in INTEGRATORS)


def test_it_is_explained_without_its_data():
    result = sc.load(STORED)
    for edge in result.edges:
        assert result.explain(edge.a, edge.b).status == edge.status
    why = result.explain("tar", "cancer", "direct")
    assert why.status == "present"
    assert any(finding.study == "trial" and finding.kind == "adjacent" for finding in why.findings)
    assert result.causes("cough", "tar") == "absent"
    assert "In paper, cancer and tar are independent" in str(result.explain_conflicts())


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "later.json").write_text(json.dumps(CONTENT | {"format": 99}))
    with pytest.raises(sc.InputError, match="later release"):
        sc.load(tmp_path / "later.json")


def test_each_key_and_kind_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "formats.md").read_text(encoding="utf-8")
    entries = [entry for key in ("edges", "conflicts", "studies", "findings", "contexts") for entry in CONTENT[key]]
    assert {*CONTENT, *get_args(Kind), *(key for entry in entries for key in entry)} <= set(
        re.findall(r"`([\w-]+)`", page)
    )


def first(content, key, **wanted):
    return next(entry for entry in content[key] if all(entry[field] == value for field, value in wanted.items()))


EDITS = {
    "an edge deleted": (lambda c: c["edges"].remove(first(c, "edges", status="present")), "edges: .* have no entry"),
    "an edge twice": (lambda c: c["edges"].append(c["edges"][0]), r"edges.\d+ .*one entry"),
    "no marks": (lambda c: c["edges"][0].update(marks="==>"), "edges.0 .*no marks"),
    "other marks": (lambda c: c["edges"][0].update(marks="---"), "edges.0 .*do not follow"),
    "a short finding": (lambda c: c["findings"][0]["variables"].clear(), "findings.0: 0 is the wrong number"),
    "another study": (lambda c: c["findings"][1].update(study="q"), "findings.1: 'q' is not among its studies"),
    "another condition": (lambda c: c["findings"][1].update(given=["q"]), "findings.1: 'q' is not among its var"),
    "a study deleted": (lambda c: c["studies"].remove(first(c, "studies", name="paper")), ".*'paper' is not among"),
    "a variable deleted": (lambda c: c["variables"].remove("tar"), ".*'tar' is not among its variables"),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_by_hand_is_found_and_placed(edit, tmp_path):
    change, words = EDITS[edit]
    change(content := json.loads(STORED.read_bytes()))
    (tmp_path / "bad.json").write_text(json.dumps(content))
    with pytest.raises(sc.InputError, match=f"inconsistent at {words}"):
        sc.load(tmp_path / "bad.json")


@pytest.mark.parametrize("key", ["edges", "findings", "conflicts"])
def test_no_entry_can_be_deleted_unnoticed_but_order_and_spelling_are_free(key, tmp_path):
    sc.load(STORED).save(path := tmp_path / "result.json")
    content = json.loads(path.read_bytes())
    for place in range(len(entries := content[key])):
        path.write_text(json.dumps(content | {key: entries[:place] + entries[place + 1 :]}))
        with pytest.raises(sc.InputError, match=f"inconsistent at {key}"):
            sc.load(path)
    path.write_text(json.dumps(content | {key: entries[::-1]}).replace('"tar"', '"Teer"'))
    assert "Teer" in sc.load(path).variables


def test_a_stored_result_keeps_its_probabilities_sizes_and_best_graph():
    result = sc.load(Path(__file__).parents[1] / "stored/result-with-probabilities.json")
    assert ("exercise", "-->", "weight") in result.best
    assert result.probability("exercise", "artery_wall", about="causes") > 0.95
    assert all(edge.effect for edge in result.edges if edge.status == "present" and edge.together)
    assert result.explain("exercise", "artery_wall", "causes").status == "present"
