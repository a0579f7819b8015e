import math
import random
from decimal import Decimal
from typing import get_args

import pytest

from satcausal.core.escaping import plain_text
from satcausal.records.findings import Finding, Kind
from satcausal.views.sentences import narrowed, p_value, sentence, shared_sentence


def test_every_kind_names_its_variables_and_differs_from_the_others():
    said = set()
    for kind in get_args(Kind):
        names = (
            ("Raf",)
            if kind in ("exogenous", "unconfounded")
            else ("Raf", "Mek", "Erk")
            if "collider" in kind
            else ("Raf", "Mek")
        )
        words = sentence(Finding(kind, names, "pma"))
        assert all(name in words for name in (*names, "pma"))
        said.add(words)
    assert len(said) == len(get_args(Kind)) - 1  # "separated" and "independent" say the same of a pair


def test_a_sentence_carries_the_test_behind_the_finding():
    found = Finding("adjacent", ("a", "b"), "trial", ("c", "d"), 9.0, math.log(0.002), 1200, pooled=3, limited=True)
    assert sentence(found) == (
        "In trial, a and b stay dependent whichever measured variables are adjusted for "
        "[weakest test given c and d; p = 0.002; n = 1,200; pooled over 3 studies; not every set could be tried]."
    )


def test_a_collider_on_a_discriminating_path_names_the_pair_that_was_tested():
    found = Finding("collider", ("x", "z", "y"), "s", ("x",), 1.0, math.log(0.5), ends=("w", "y"))
    assert "z causes neither x nor y" in sentence(found)
    assert "w and y are independent given x; p = 0.5" in sentence(found)


def test_knowledge_names_its_key():
    assert sentence(Finding("no-edge", ("a", "b"), source="tiers")).startswith("By the knowledge given (tiers), a is")


def test_p_values_agree_with_decimal_arithmetic_far_below_the_smallest_float():
    rng = random.Random(0)
    for log_p in [math.log(9.99e-8), *(-(10 ** rng.uniform(-2, 5)) for _ in range(300))]:
        assert Decimal(p_value(log_p)) == Decimal(f"{Decimal(log_p).exp():.1e}")
    assert (p_value(-math.inf), p_value(0.0)) == ("0", "1")


@pytest.mark.parametrize("name", ["\x1b[2Ja", "a\nb", "a\rb", "\x9b1m", "a\u202eb", "a\u2028b", "\ud800"])
def test_control_characters_are_spelled_out(name):
    assert plain_text(name).isprintable()
    assert sentence(Finding("edge", (name, "{y}"), name)).isprintable()


def test_ordinary_names_are_left_alone():
    assert plain_text("Größe 年齢 <b> [x] {y}") == "Größe 年齢 <b> [x] {y}"


def test_a_pooled_test_is_not_told_as_replications():
    own, pooled = (Finding("adjacent", ("a", "b"), "x", (), 9.0, -20.0, 300, count) for count in (1, 3))
    assert shared_sentence(own, ["y", "z"]).startswith("In x, and likewise in y and z, a and b")
    assert shared_sentence(pooled, ["y", "z"]).startswith("In x, y and z, a and b")


def test_a_tier_is_narrowed_to_the_variables_at_hand():
    assert narrowed(Finding("does-not-cause", ("z", "a", "b", "c")), {"z", "b"}).variables == ("z", "b")
