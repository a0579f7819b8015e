"""The tables of whole-graph learners. Each takes a test or a study, a run, and its options by keyword."""

from collections.abc import Callable

from satcausal.learners.whole import acpc, blankets, boss, decomposition, fci, lingam, pc, rai, sgs, tpda
from satcausal.learners.whole.learned import Learned

LEARNERS: dict[str, Callable[..., Learned]] = {
    "sgs": sgs.sgs,
    "pc": pc.pc,
    "pc-stable": pc.pc_stable,
    "cpc": pc.cpc,
    "mpc": pc.mpc,
    "cpc-stable": pc.cpc_stable,
    "mpc-stable": pc.mpc_stable,
    "vcsgs": sgs.vcsgs,
    "acpc": acpc.acpc,
    "pc-fdr": pc.pc_fdr,
    "tpda": tpda.tpda,
    "tpda-ii": tpda.tpda_ii,
    "gsbn": blankets.gsbn,
    "tc": blankets.tc,
    "tc-bw": blankets.tc_bw,
    "rai": rai.rai,
    "decomposition": decomposition.decomposition,
    "dsep-tree": decomposition.dsep_tree,
    "recursive": decomposition.recursive,
    "ic-star": sgs.ic_star,
    "fci": fci.fci,
    "rfci": fci.rfci,
    "mbcs-star": blankets.mbcs_star,
}
FITTERS: dict[str, Callable[..., Learned]] = {"boss": boss.boss, "boss-fci": boss.boss_fci, "lingam": lingam.lingam}
"""These fit a model to the study itself, and make no tests."""
