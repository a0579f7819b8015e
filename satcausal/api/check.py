"""Looking the studies over before a run."""

from typing import Any, ClassVar

from satcausal.core.saving import Answer, Format
from satcausal.independence.choose import choose_test
from satcausal.records.checkup import Checkup
from satcausal.studies.checking import look_over
from satcausal.studies.inputs import keeps_inputs
from satcausal.studies.loading import load_studies
from satcausal.views.check import as_json, as_text


class Check(Checkup, Answer):
    """Print it, or read `studies`, `types`, `never_together`, `linked` and `flags`."""

    formats: ClassVar = {".txt": Format(lambda it: as_text(it, whole=True) + "\n"), ".json": Format(as_json)}

    def __repr__(self) -> str:
        return as_text(self)


@keeps_inputs
def check(studies: Any, *, knowledge: Any = None) -> Check:
    """Say what each study measured, what was never measured together, and what looks wrong. No graph is sought.

    Parameters
    ----------
    studies
        A study file, or a list of paths, data frames or `Study` objects.
    knowledge
        Checked together with that of the study file.
    """
    return Check(**vars(look_over(load_studies(studies, knowledge), choose_test)))
