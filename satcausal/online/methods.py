"""The table of a stream's methods, with what each can do."""

from collections.abc import Callable
from typing import NamedTuple

from satcausal.core.options import pick
from satcausal.learners.whole.boss import boss, boss_fci
from satcausal.learners.whole.fci import fci, rfci
from satcausal.learners.whole.learned import Learned
from satcausal.learners.whole.pc import pc_stable


class Method(NamedTuple):
    """A plug-in has no `learn`: it is the user's function.

    Attributes
    ----------
    tests
        It takes a test and finds separating sets. Otherwise it takes the study.
    reuses_sets
        It first tries the separating sets of the last scheduled graph.
    published_with_row_count
        Its paper gives the tests all rows so far as the sample size.
    """

    learn: Callable[..., Learned] | None
    tests: bool = True
    reuses_sets: bool = False
    published_with_row_count: bool = True

    @property
    def is_plug_in(self) -> bool:
        return self.learn is None


METHODS = {
    "docl": Method(pc_stable, published_with_row_count=False),
    "ofci": Method(fci),
    "fofci": Method(fci, reuses_sets=True),
    "rfci": Method(rfci),
    "boss": Method(boss, tests=False),
    "boss-fci": Method(boss_fci, tests=False),
}
PLUG_IN = "plug-in"
"""What a state holds in place of the user's function."""


def method_named(name: str) -> Method:
    return Method(None, tests=False) if name == PLUG_IN else pick(name, METHODS)
