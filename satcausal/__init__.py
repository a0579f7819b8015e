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
    "check": "satcausal.api.check",
    "effect": "satcausal.api.effect",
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
    "invariant_causes": "satcausal.api.invariance",
    "ActiveLearner": "satcausal.api.active",
    "OnlineLearner": "satcausal.api.stream",
    "Edge": "satcausal.records.record",
    "Finding": "satcausal.records.findings",
    "FormatLoss": "satcausal.core.saving",
    "Table": "satcausal.tables.table",
    "IndependenceTest": "satcausal.independence.base",
    "Batch": "satcausal.independence.base",
    "make_test": "satcausal.independence.choose",
    "choose_test": "satcausal.independence.choose",
    "argue_with": "satcausal.independence.ait",
    "Network": "satcausal.simulation.network",
    "Additive": "satcausal.simulation.mechanisms",
    "columns": "satcausal.simulation.network",
    "random_network": "satcausal.simulation.random_networks",
    "read_network": "satcausal.simulation.network_files",
    "ratios": "satcausal.simulation.metrics",
    "BatchTable": "satcausal.batches.batch_table",
    "run_tasks": "satcausal.batches.runner",
    "simulate": "satcausal.simulation.simulate",
    "compare": "satcausal.simulation.comparison",
    "batch": "satcausal.batches.batch",
}
__all__ = list(_PUBLIC)


def __getattr__(name: str) -> Any:
    if name not in _PUBLIC:
        raise AttributeError(f"module 'satcausal' has no attribute {name!r}")
    return resolve_name(f"{_PUBLIC[name]}:{name}")


def __dir__() -> list[str]:
    return __all__
