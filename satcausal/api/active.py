"""Learning directions by experiments, one at a time and across any wait."""

from collections.abc import Callable, Iterable
from typing import Any

from satcausal.api.result import Result
from satcausal.learners.active.loop import ActiveLoop
from satcausal.studies.inputs import inputs_of


class ActiveLearner(ActiveLoop):
    """Chooses experiments until no allowed one could orient another edge. Assumes no hidden common causes.

    Parameters
    ----------
    data
        The observations: a path, a data frame, a `Study` or an `Oracle`; or a CPDAG that `learn` returned.
    method
        For the whole graph, "he-geng-entropy" (the default), "he-geng-maximin", "he-geng-batch", "alcbn-maximin",
        "alcbn-minimax", "alcbn-maximax", "alcbn-laplace" or "random". With a `target`, "odlp" (the default) or
        "odlp-star".
    manipulable
        The variables that can be manipulated; by default all.
    **options
        Those of `learn`, `costs` for ALCBN and `seed` for "random". `test` and `alpha` govern the experiments too.
    """

    def __init__(
        self,
        data: Any,
        method: str | None = None,
        *,
        target: str | None = None,
        manipulable: Iterable[str] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(data.record if isinstance(data, Result) else data, method, target, manipulable, options)
        self.inputs = inputs_of(data, options.get("knowledge"))

    def run(self, experiment: Callable[[str], Any], *, max_experiments: int | None = None) -> Result:
        """Call `experiment(variable)` for the data of each proposal. If it fails, all earlier ones are kept."""
        self._run(experiment, max_experiments)
        return self.result()

    def result(self) -> Result:
        """The graph so far. It is `complete` once no edge is open, and its notes hold any contradictions."""
        result = Result(self._record())
        result.inputs |= self.inputs | self._loaded_from
        return result
