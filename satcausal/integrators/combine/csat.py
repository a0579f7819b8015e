"""cSAT+: the features shared by all MAGs that fit every finding of every study."""

from satcausal.core.errors import InputError
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.context.baselines import unused_baselines
from satcausal.evidence.gathering import gather_evidence
from satcausal.integrators.analysis.clashes import fill_in_reasons
from satcausal.integrators.combine.combine import ASSUMPTIONS
from satcausal.integrators.combine.conclusions import summarise
from satcausal.integrators.combine.ranked import rank_findings
from satcausal.records.record import Record
from satcausal.studies.prepared import StudySet


def csat(studies: StudySet, run: Run, testing: Testing, *, jobs: int | None = None) -> Record:
    """Triantafillou, Tsamardinos and Tollis (AISTATS 2010). If the findings clash, nothing is concluded."""
    for study in studies.studies:
        if study.cut:
            raise InputError(
                f"Study {study.name!r} intervenes on {study.cut[0]!r}, which the MAGs of csat cannot express. "
                "Use the method 'combine'."
            )
    evidence = gather_evidence(studies, run.share(0.6), testing, "published", jobs)
    record, engine = rank_findings("csat", evidence, run, "mag-summary")
    record.assumptions = [*ASSUMPTIONS[:3], "Every finding of every study is true."]
    record.notes += unused_baselines(studies, "The method 'csat'")
    if record.conflicts:
        record.none_fits = any(conflict.proven for conflict in record.conflicts)
        record.notes.append(
            "No graph fits all the findings, so csat concludes nothing. The method 'combine' weighs them."
        )
    record = summarise(record, evidence, None if record.conflicts else engine, run)
    fill_in_reasons(record, run)
    return record
