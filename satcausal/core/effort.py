"""The table of budgets. Work is counted in steps that are the same on every machine.

`effort` multiplies them all.
"""

from typing import NamedTuple

WORK_A_SECOND = 2500
"""Roughly, on one core of a server."""


class Budget(NamedTuple):
    work: float
    per_variable: float = 0


# A run of `combine`. These hold with a time limit too, so that one stage cannot starve the next.
RESTARTING = Budget(12_000, 12)  # past this, the fit's search takes only the steps that it cannot do without
SAMPLING_A_CHAIN = Budget(4500, 8)
GUIDED_TESTS = Budget(20_000, 20)  # of each study
RANKING = Budget(30_000, 20)
STATUSES = Budget(75_000, 10)
STATUSES_IF_INCOMPLETE = Budget(8000, 10)  # more is worth it only where it can complete the answer
SUPPORT = Budget(2500, 5)
SAVED_REASONS = Budget(12_000)  # the reasons that a run saves must not hold it up

# Whole questions. A time limit takes the place of these.
EXPLAINING = Budget(75_000)
SHORTENING_A_REASON = Budget(4000)
CONFLICTS = Budget(50_000)
SHORTENING_A_CLASH = Budget(5000)
NEARBY_RIVALS = Budget(7000)  # among many variables, a search that gets lost is slow for the work that it counts
LISTING = Budget(300_000)
EXPLAINING_A_LIST = Budget(50_000)
PREDICTING = Budget(300_000)
SUGGESTING = Budget(300_000)
REPORTING = Budget(4000)  # each for the statuses, reasons, grounds and conflicts that a report holds ready

# Parts of a question.
DOING_WITHOUT_A_FINDING = Budget(1200)  # in a list of PAGs, where fewer findings leave far more graphs to rule out
SAMPLING = Budget(4000)
SAMPLING_A_GRAPH = Budget(300)
RACING_DESIGNS = Budget(7000)
READING_OUTCOMES = Budget(1500)
PROVING_FUTILITY = Budget(2500)
SUPPOSING = Budget(150)
SUPPOSING_ONE_OF_MANY = Budget(40)
