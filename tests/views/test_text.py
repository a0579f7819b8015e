import math
from dataclasses import replace

import pytest

from satcausal.core.errors import InputError
from satcausal.records.record import Edge, Record, Regime
from satcausal.views.edge_filter import select
from satcausal.views.text import summary
from tests.views.samples import awkward_record, edge, large_record, single_graph, summary_record


def block(text, heading):
    (found,) = (part for part in text.split("\n\n") if part.startswith(heading))
    return " ".join(found.split())


def test_each_edge_stands_under_its_status():
    text = summary(summary_record())
    assert "INCOMPLETE" in text.split("\n\n")[0]
    assert "smoking --> tar support 32+ inseparable in 1 of 2 studies" in block(text, "Present (3)")
    assert "tar o-> cancer support knowledge" in block(text, "Present (3)")
    assert "tar o-o cough inseparable in 2 of 2 studies" in block(text, "Possible (1)")
    assert "diet o-o cancer" in block(text, "Never measured together (1)")
    assert "age o-o diet" in block(text, "Undecided (1)")
    assert "9 pairs" in block(text, "Absent")
    assert "In clinic, smoking and tar are independent given cough" in block(text, "Dropped")
    assert "no feedback loops" in block(text, "Assumed")
    assert "INCOMPLETE" not in summary(replace(summary_record(), complete=True))


@pytest.mark.parametrize("record", [replace(summary_record(), graph="mag-summary"), single_graph("pag", 0)])
def test_an_ancestral_edge_is_not_called_a_direct_cause(record):
    assert "direct cause" not in summary(record)
    assert "A causes B, perhaps not directly" in summary(record)


def test_an_edge_that_a_learner_could_not_test_is_not_shown_as_found():
    record = Record("pc", tuple("abc"), [Edge("a", "b", "---"), Edge("b", "c", "---", "undecided")], "cpdag")
    assert block(summary(record), "Undecided (1)").endswith("b --- c")
    assert block(summary(record), "Present (1)").endswith("a --- b")


def test_a_feedback_loop_the_loss_and_the_details_are_told():
    details = {"overturned": ["One test fell."], "targets": {"trial": ["a"]}}
    text = summary(Record("asp", ("a", "b"), [edge("a", "b", "PPP-")], loss=12.5, **details))
    assert "a is a direct cause of b and b is a direct cause of a" in text
    assert all(words in text for words in ("Loss: 12.5", "One test fell.", "targets of trial: a"))


def test_a_thousand_variables_are_cut_short_and_say_so():
    record = large_record(1000, 500)
    present = sum(edge.status == "present" for edge in record.edges)
    assert len(summary(record).splitlines()) < 260
    assert f"and {present - 200:,} more" in summary(record)
    assert len(summary(record, whole=True).splitlines()) > len(record.edges)


def test_names_cannot_steer_the_terminal():
    assert all(line.isprintable() for line in summary(awkward_record(), whole=True).split("\n"))


def test_weak_marks_open_up_and_weak_edges_go():
    record = summary_record()
    assert [str(edge) for edge in select(record, min_support=2).edges] == ["tar <-- smoking", "tar o-> cancer"]
    assert [str(edge) for edge in select(record, min_support=8).edges] == ["tar <-o smoking", "tar o-> cancer"]
    assert [str(edge) for edge in select(record, min_support=math.inf).edges] == ["tar o-> cancer"]
    assert "cancer o-o cough" in map(str, select(record, "possible", 2).edges)


def test_a_filtered_result_calls_no_pair_absent():
    text = summary(select(summary_record(), around="diet"))
    assert "FILTERED" in text and "Absent" not in text and "tar" not in block(text, "Present")


@pytest.mark.parametrize(
    ("record", "options", "words"),
    [
        (summary_record(), {"status": "presnet"}, "Did you mean 'present'"),
        (summary_record(), {"around": "Tar"}, "Did you mean 'tar'"),
        (summary_record(), {"min_support": math.nan}, "0 or more"),
        (single_graph("dag", 0), {"min_support": 1}, "holds no support"),
    ],
)
def test_a_filter_that_cannot_be_honoured_is_refused(record, options, words):
    with pytest.raises(InputError, match=words):
        select(record, **options)


def test_the_summary_says_which_test_each_study_got():
    def heading(tests, asked):
        studies = [Regime(name, ("a", "b"), test=test) for name, test in tests.items()]
        return block(summary(Record("combine", ("a", "b"), [], settings={"test": asked}, studies=studies)), "Summary")

    picked = heading({"north": "rank", "south": "g2", "east": "rank", "paper": None}, "auto")
    assert picked.endswith("Test, picked from the columns: rank in north and east; g2 in south.")
    assert heading({"north": "chi2", "south": "chi2"}, "chi2").endswith("Test: chi2.")
    assert "Test" not in heading({"paper": None}, "auto")
