"""Causal discovery across studies that measured different variables."""

from pkgutil import resolve_name
from typing import Any

__version__ = "0.1.0"

# Loaded on first use, so that the command line starts at once.
_PUBLIC = {
    "InputError": "satcausal.core.errors",
    "Knowledge": "satcausal.studies.knowledge",
    "Study": "satcausal.tables.study",
    "Oracle": "satcausal.independence.oracle",
    "Result": "satcausal.api.result",
    "load": "satcausal.api.result",
    "integrate": "satcausal.api.integrate",
    "learn": "satcausal.api.learn",
    "check": "satcausal.studies.checking",
    "summarise": "satcausal.api.summarise",
    "stability": "satcausal.api.stability",
    "import_graph": "satcausal.api.exchange",
    "BlanketSelector": "satcausal.api.selector",
    "fitting_pags": "satcausal.api.fitting_pags",
    "predict": "satcausal.api.predict",
    "suggest": "satcausal.api.suggest",
    "blanket": "satcausal.api.local",
    "blankets": "satcausal.api.local",
    "neighbours": "satcausal.api.local",
    "local_structure": "satcausal.api.local",
    "equivalent_blankets": "satcausal.api.local",
    "causal_pairs": "satcausal.api.local",
    "ActiveLearner": "satcausal.learners.active.loop",
    "OnlineLearner": "satcausal.online.stream",
    "simulate": "satcausal.simulation.simulate",
    "batch": "satcausal.batches.batch",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'satcausal' has no attribute {name!r}")
    return resolve_name(f"{_PUBLIC[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
