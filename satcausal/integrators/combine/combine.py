"""COmbINE and cSAT+: keep the findings that fit, strongest first, and summarise all graphs that fit them."""

from satcausal.core.errors import InputError
from satcausal.core.options import Testing
from satcausal.core.run import Run
from satcausal.evidence.context.baselines import Baselines, unused_baselines, use_baselines
from satcausal.evidence.gathering import gather_evidence
from satcausal.integrators.combine.conclusions import summarise
from satcausal.integrators.combine.mending import mend_graphs
from satcausal.integrators.combine.ranked import rank_findings
from satcausal.records.conflicts import is_knowledge
from satcausal.records.record import Record
from satcausal.solver.proofs.tracing import fill_in_reasons
from satcausal.studies.prepared import StudySet

TESTING, BASELINES, MENDING = 0.7, 0.3, 0.3
"""Each stage's share of the time left. The solver gets the rest."""
NO_CYCLES = "There are no feedback cycles and no selection on the outcomes."
ASSUMPTIONS = [
    "All studies sample one causal system, apart from the interventions declared.",
    f"{NO_CYCLES} Hidden common causes are allowed.",
    "Variables are independent only where the graph separates them (faithfulness).",
    "The findings that were kept are true.",
]
FITTED = (
    "The probabilities take each variable to be a regression on its causes, with much the same effects in all studies."
)


def combine(
    studies: StudySet,
    run: Run,
    testing: Testing,
    *,
    jobs: int | None = None,
    ranking: str = "pooled",
    support: bool = True,
    sizes: bool = True,
    no_confounders: bool = False,
) -> Record:
    """Triantafillou and Tsamardinos (JMLR 16, 2015), by default guided by a graph fitted to all studies.

    `ranking` is "pooled", "published" or "published-odds". Without `support` or `sizes`, edges carry none, which saves
    time. With `no_confounders`, every common cause is a variable of some study.
    """
    evidence = gather_evidence(studies, run.share(TESTING), testing, ranking, jobs, confounders=not no_confounders)
    if ranking == "pooled":
        baselines = use_baselines(studies, evidence, testing, run.share(BASELINES))
    else:
        baselines = Baselines(evidence, evidence, notes=unused_baselines(studies, f"The ranking {ranking!r}"))
    baselines.evidence = baselines.evidence.with_selections()
    record, engine = rank_findings("combine", baselines.evidence, run)
    record.assumptions = list(ASSUMPTIONS)
    if no_confounders:
        record.assumptions[1] = f"{NO_CYCLES} Every common cause is among the variables."
    if any(study.selected_on for study in studies.studies):
        record.assumptions[1] = record.assumptions[1].replace(
            "selection on the outcomes", "selection but that declared"
        )
    record.notes += evidence.notes
    if evidence.fit:
        record.assumptions.append(FITTED)
        record.posterior = evidence.fit.posterior
        mend_graphs(record, evidence, run.share(MENDING))
    record = baselines.finish(summarise(record, baselines.evidence, engine, run, support=support))
    del engine
    if evidence.fit and sizes:
        from satcausal.effects.edges import add_effects  # loads numba

        add_effects(record, studies, run)
    if any(map(is_knowledge, evidence.findings)):  # the user should see at once what their knowledge overruled
        fill_in_reasons(record, run)
    return record


def csat(studies: StudySet, run: Run, testing: Testing, *, jobs: int | None = None) -> Record:
    """Triantafillou, Tsamardinos and Tollis (AISTATS 2010). If the findings clash, nothing is concluded."""
    for study in studies.studies:
        if study.cut:
            raise InputError(
                f"Study {study.name!r} intervenes on {study.cut[0]!r}, which the MAGs of csat cannot express. "
                "Use the method 'combine'."
            )
    evidence = gather_evidence(studies, run.share(TESTING), testing, "published", jobs)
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
