"""The views of a result with probabilities."""

import random

import pytest

import satcausal as sc
from satcausal.records.record import FIELDS, Record
from satcausal.views.edge_filter import select
from satcausal.views.formats import dot
from satcausal.views.probable import believed, probability_text
from satcausal.views.text import summary
from tests.views.samples import edge, fitted_record, summary_record
from tests.views.test_text import block


def test_the_terminal_leads_with_what_is_probable_and_counts_what_is_not_ruled_out():
    text = summary(fitted_record())
    probable = block(text, "Probable (4)")
    assert "smoking --> tar >0.99 >0.99 <0.01 <0.01 -->" in probable
    assert "age --> smoking >0.99 >0.99 <0.01 <0.01 o->" in probable
    assert probable.endswith("tar --> cancer >0.99 0.94 0.06 <0.01 cancer o-> cough 0.96 0.48 <0.01 0.48")
    assert "diet --> cancer 0.40 0.40 <0.01 <0.01 never measured together" in block(text, "Uncertain (1)")
    counts = block(text, "Not ruled out: 1 pair")
    assert "Absent: 9 pairs. The data rule out a direct link with a partial correlation above 0.08" in counts
    assert "share of 100 graphs" in block(text, "How to read")


def test_a_mark_is_shown_only_if_nine_graphs_in_ten_bear_it_out():
    rng, seen = random.Random(0), set()
    kinds = [(), ("a_to_b",), ("b_to_a",), ("confounded",), ("a_to_b", "confounded"), ("b_to_a", "confounded")]
    for _ in range(2000):
        graphs = rng.choices(kinds, [rng.random() ** 8 for _ in kinds], k=64)
        chance = {field: sum(field in one for one in graphs) / 64 for field in FIELDS}
        chance["status"] = sum(map(bool, graphs)) / 64
        if chance["status"] >= 0.9:
            seen.add(marks := believed(edge("a", "b", "????", probability=chance)).marks)
            for mark, away in ((marks[0], "a_to_b"), (marks[2], "b_to_a")):
                assert (mark in "<>") == (sum(bool(one) and away not in one for one in graphs) >= 0.9 * 64)
                assert mark != "-" or graphs.count((away,)) >= 0.9 * 64
    assert seen == {"-->", "<--", "o->", "<-o", "<->", "o-o"}


def test_rounding_passes_no_threshold():
    texts = map(probability_text, (0.899, 0.949, 0.29, 0.99, 0.991, 0))
    assert " ".join(texts) == "0.89 0.94 0.29 0.99 >0.99 <0.01"


def test_the_table_turns_the_probabilities_with_the_edge():
    table = sc.Result(fitted_record()).to_frame()
    assert list(table.a + table.marks + table.b)[-2:] == ["diet-->cancer", "dieto->cough"]
    assert list(table.probability_a_to_b)[-2:] == [0.4, 0.03] and table.largest_effect.iloc[-1] == 0.25
    assert table.set_index("a").proved_marks["age"] == "o->"
    assert "probability" not in sc.Result(summary_record()).to_frame()


def test_the_drawing_counts_what_is_not_ruled_out():
    source = dot.write(fitted_record())
    assert '"diet" -- "cancer"' in source and 'label=" P 0.40"' in source
    assert '"diet" -- "cough"' not in source and "Not drawn: 1 pair" in source


def test_the_filter_keeps_the_probable_edges():
    result = sc.Result(fitted_record())
    assert [len(result.filter(min_probability=least).edges) for least in (0, 0.4, 0.9, 0.97)] == [6, 5, 4, 3]
    assert "FILTERED" in str(shown := result.filter(min_probability=0.9)) and "Absent" not in str(shown)
    assert shown.probability("diet", "cancer") == 0.4
    with pytest.raises(sc.InputError, match="from 0 to 1"):
        result.filter(min_probability=90)
    with pytest.raises(sc.InputError, match="holds no probabilities"):
        select(summary_record(), min_probability=0.9)


def test_the_member_is_the_best_graph():
    result = sc.Result(fitted_record())
    assert [(one.a, one.marks, one.b) for one in result.member().edges] == result.best
    assert "BEST GRAPH" in str(result.member())


def test_a_firm_direct_cause_suggests_no_cycle():
    record = Record("combine", ("a", "b"), [edge("a", "b", "PP--", support={"status": 20, "a_to_b": 20, "b_to_a": 5})])
    text = block(summary(select(record, min_support=10)), "Present")
    assert "a o-> b" in text and "b is a direct cause of a" not in text
