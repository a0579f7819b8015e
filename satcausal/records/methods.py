"""What can be asked of each method's record. Code reads this table, and never compares the names of methods."""

from typing import Literal, NamedTuple

Basis = Literal["ranked-findings", "optimal-findings", "statements", "pag-list", "rules", "one-graph"]


class Capabilities(NamedTuple):
    """
    Attributes
    ----------
    basis
        What the statuses rest on, and so which queries answer for the record. Ranked findings also give repairs,
        suggestions and support in steps; they and a list of PAGs give predictions.
    all_or_nothing
        If any finding clashes, the method concludes nothing.
    all_marks
        A PAG of this method has every mark that the tests imply, so ION can take it.
    """

    basis: Basis = "one-graph"
    all_or_nothing: bool = False
    all_marks: bool = True


METHODS = {
    "combine": Capabilities("ranked-findings"),
    "csat": Capabilities("ranked-findings", all_or_nothing=True),
    "sat": Capabilities("statements"),
    "asp": Capabilities("statements"),
    "ion": Capabilities("pag-list"),
    "iod": Capabilities("pag-list"),
    "slpr": Capabilities("rules"),
    "rfci": Capabilities(all_marks=False),
    "ic-star": Capabilities(all_marks=False),
}
"""A method that is not listed has the defaults."""
