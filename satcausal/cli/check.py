"""The `check` command."""

from pathlib import Path

import satcausal
from satcausal.cli.common import Outputs, check_outputs, deliver


def check(*studies: Path, output: Outputs = None, knowledge: Path | None = None) -> None:
    """Look the studies over before a run. It writes .txt or .json.

    Parameters
    ----------
    studies
        A study file, or several tables.
    knowledge
        A TOML file of knowledge to check with them.
    """
    from satcausal.api.check import Check

    check_outputs(output, Check, studies, knowledge)
    deliver(satcausal.check(list(studies), knowledge=knowledge), output)
