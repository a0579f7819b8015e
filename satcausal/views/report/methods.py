"""A paragraph for the methods section of a paper."""

from collections.abc import Iterator

from satcausal.core.phrases import counted, listed
from satcausal.records.posterior import SURE
from satcausal.records.record import Record
from satcausal.views.rows import tiers_of

_STABLE = "Colombo and Maathuis, JMLR 15, 2014"
_CONSERVATIVE = "Ramsey, Zhang and Spirtes, UAI 2006"
_TPDA = "three-phase dependency analysis (Cheng, Greiner, Kelly, Bell and Liu, Artificial Intelligence 137, 2002)"
_TOTAL = "total conditioning (Pellet and Elisseeff, JMLR 9, 2008)"
_BOSS = "best order score search (BOSS; Andrews et al., 2023)"
CITED = {
    "combine": "COmbINE (Triantafillou and Tsamardinos, JMLR 16, 2015)",
    "csat": "cSAT+ (Triantafillou, Tsamardinos and Tollis, AISTATS 2010)",
    "sat": "a satisfiability solver (Hyttinen, Hoyer, Eberhardt and Järvisalo, UAI 2013)",
    "asp": "answer set programming (Hyttinen, Eberhardt and Järvisalo, UAI 2014)",
    "ion": "ION (Tillman, Danks and Glymour, NIPS 2008)",
    "iod": "IOD (Tillman and Spirtes, AISTATS 2011)",
    "slpr": "rules after SLPR (Danks, Discovery Science 2002)",
    "sgs": "SGS (Spirtes, Glymour and Scheines, 1993)",
    "vcsgs": "very conservative SGS (Spirtes and Zhang, Statistical Science 29, 2014)",
    "pc": "PC (Spirtes and Glymour, 1991)",
    "pc-stable": f"PC-stable ({_STABLE})",
    "cpc": f"conservative PC ({_CONSERVATIVE})",
    "cpc-stable": f"conservative PC-stable ({_CONSERVATIVE}; {_STABLE})",
    "mpc": f"majority-rule PC ({_STABLE})",
    "mpc-stable": f"majority-rule PC-stable ({_STABLE})",
    "acpc": "adjacency-conservative PC (Lemeire, Meganck, Cartella and Liu, IJAR 53, 2012)",
    "pc-fdr": "PC with a controlled false discovery rate (Li and Wang, JMLR 10, 2009)",
    "tpda": _TPDA,
    "tpda-ii": _TPDA,
    "gsbn": "grow-shrink (Margaritis and Thrun, NIPS 1999)",
    "tc": _TOTAL,
    "tc-bw": _TOTAL,
    "rai": "recursive autonomy identification (Yehezkel and Lerner, JMLR 10, 2009)",
    "decomposition": "decomposition of the moral graph (Geng, Wang and Zhao, JMVA 96, 2005)",
    "dsep-tree": "a d-separation tree (Xie, Geng and Zhao, Artificial Intelligence 170, 2006)",
    "recursive": "recursive decomposition (Xie and Geng, JMLR 9, 2008)",
    "ic-star": "IC* (Pearl, 2000)",
    "fci": "FCI (Spirtes, Meek and Richardson, 1995; Zhang, 2008)",
    "rfci": "RFCI (Colombo et al., Annals of Statistics 40, 2012)",
    "mbcs-star": "MBCS* (Pellet and Elisseeff, NIPS 2008)",
    "boss": _BOSS,
    "boss-fci": f"{_BOSS}, followed by FCI's rules (Zhang, 2008)",
}


def methods_paragraph(record: Record) -> str:
    """Empty for a graph that was not learned here."""
    return " ".join(_sentences(record)) if record.studies and not record.member else ""


def _sentences(record: Record) -> Iterator[str]:
    rows = [study.rows for study in record.studies if study.rows]
    cases = f" ({sum(rows):,} observations{' in all' * (len(rows) > 1)})" if rows else ""
    method = CITED.get(record.method, f"the method {record.method}")
    yield (
        f"We analysed {counted(len(record.variables), 'variable')} from "
        f"{counted(len(record.studies), 'study', 'studies')}{cases} with satcausal {record.version}, using {method}."
    )
    if targets := [f"{name} in {at.name} ({kind})" for at in record.studies for name, kind in at.intervention.items()]:
        yield f"The interventions declared were on {listed(targets, most=10)}."
    yield from _knowledge(record)
    if record.posterior:
        yield (
            f"One graph was fitted to all studies by {_BOSS}, and {len(record.posterior.has):,} graphs were sampled "
            "around it. The probability of a claim is the share of these in which it holds."
        )
    if tests := sorted({study.test for study in record.studies if study.test} if record.tests else ()):
        level = f", at a level of {alpha:g}" if (alpha := record.settings.get("alpha")) else ""
        depth = record.settings.get("max_depth")
        limit = f", given at most {counted(depth, 'variable')}" if isinstance(depth, int) else ""
        yield f"Conditional independence was tested with {listed(tests)}{level}{limit}."
    if record.posterior:
        yield (
            f"A claim was called proved if a SAT solver showed that the findings kept force it, and its probability "
            f"was at least {SURE}. An edge was called absent only if the data also ruled out a partial correlation "
            f"above {record.posterior.negligible:g}, or knowledge excluded it."
        )
    if any(edge.effect and len(edge.effect.by_study) > 1 for edge in record.edges):
        yield "Standardised effects were pooled over studies with random effects (DerSimonian and Laird, 1986)."
    if record.conflicts:
        yield f"{counted(len(record.conflicts), 'finding')} clashed with others and had to be dropped."
    if not record.complete:
        yield "The run stopped before every claim was settled."
    if record.assumptions:
        yield f"The analysis assumes the following. {' '.join(record.assumptions)}"


def _knowledge(record: Record) -> Iterator[str]:
    if tiers := [listed(tier, most=8) for tier in tiers_of(record.whole or record)[:-1] if tier]:
        yield f"No variable was allowed to cause one of an earlier tier; the tiers were {'; '.join(tiers)}."
    keys = {finding.source for finding in record.findings if finding.study is None} - {"", "tiers", "design"}
    if keys:
        yield f"Background knowledge was given as {listed(sorted(keys))}."
