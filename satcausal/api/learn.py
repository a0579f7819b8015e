"""Learning a whole graph from one data set."""

from typing import Any

from satcausal.api.result import Result
from satcausal.core.run import Progress
from satcausal.learners.whole.learning import learn_graph
from satcausal.studies.inputs import keeps_inputs


@keeps_inputs
def learn(
    data: Any,
    method: str = "pc-stable",
    *,
    test: str | type = "auto",
    alpha: float | None = None,
    min_rows_per_cell: float | None = None,
    argue: bool | str = False,
    knowledge: Any = None,
    time_limit: float | None = None,
    effort: float = 1,
    progress: Progress | None = None,
    **options: Any,
) -> Result:
    """Learn a graph from one data set.

    Parameters
    ----------
    data
        A path, a data frame, a `Study` or an `Oracle`.
    method
        With no hidden common causes: "boss", "sgs", "pc", "pc-stable", "cpc", "mpc", "cpc-stable", "mpc-stable",
        "vcsgs", "acpc", "pc-fdr", "tpda", "tpda-ii", "gsbn", "tc", "tc-bw", "rai", "decomposition", "dsep-tree" or
        "recursive"; and "lingam", for noise that is not Gaussian.
        Allowing them: "boss-fci", "ic-star", "fci", "rfci" or "mbcs-star".
    test, alpha, min_rows_per_cell
        The test (a name or a class), its level (0.01), and the fewest rows a cell for a table to be tested (5).
    argue
        Let tests correct each other by argumentation: True, "approximate", "top-down" or "exact".
    knowledge
        A `Knowledge`, a dict or a TOML file. It wins over the data, and each clash is listed in `conflicts`.
    time_limit
        Seconds. A pair that is not settled by then is "undecided", and the result is not `complete`.
    effort
        For "boss", "boss-fci" and "lingam", which score graphs and make no tests: 2 searches twice as long.
    progress
        Called with the stage, the steps done and the steps in all.
    **options
        `max_depth`, `jobs`, `threshold` and the method's own. One that it cannot honour is refused.
    """
    options |= {"test": test, "alpha": alpha, "min_rows_per_cell": min_rows_per_cell, "argue": argue}
    options |= {"knowledge": knowledge, "time_limit": time_limit, "effort": effort}
    return Result(learn_graph(data, method, progress=progress, **options))
