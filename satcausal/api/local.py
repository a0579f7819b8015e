"""Learning around one variable: its blanket, its neighbours, its direct causes and effects; and causal pairs."""

from collections.abc import Iterable
from typing import Any

from satcausal.core.errors import InputError
from satcausal.core.options import DEFAULT_ALPHA, honoured, pick
from satcausal.independence.base import IndependenceTest
from satcausal.learners.local.answers import LocalStudy, split_options
from satcausal.learners.local.equivalent import knowing_copies, tie_star
from satcausal.learners.local.methods import BLANKETS, EQUIVALENCE_BASES, NEIGHBOURS, PAIRS, STRUCTURES
from satcausal.learners.local.patterns import Claim
from satcausal.learners.local.scores import ScoreTest
from satcausal.learners.local.y_structures import with_score
from satcausal.records.local import Blanket, CausalPair, CausalPairs, EquivalentBlankets, LocalStructure, Neighbours

DEFAULT_BLANKET = "hiton-mb"
BY_SCORE_ALONE = ("blcd", "cd-b")


def blanket(data: Any, target: str, method: str = DEFAULT_BLANKET, **options: Any) -> Blanket:
    """The smallest set of variables given which the target is independent of all others.

    Parameters
    ----------
    data
        A path, a data frame, a `Study` or an `Oracle`.
    method
        "gsmb", "iamb", "inter-iamb", "fast-iamb", "iamb-fdr", "kiamb", "lrh" or "wlcmb"; or, telling neighbours from
        spouses, "hiton-mb", "mmmb", "pcmb", "ipcmb" or "stmb".
    **options
        `test`, `alpha`, `max_depth`, `min_rows_per_cell`, `argue`, `time_limit`, `progress` and the method's own.
        By default alpha is 0.01, or 0.5 divided by the number of variables if that is less.
    """
    return blankets(data, [_one_name(target)], method, **options)[target]


def blankets(
    data: Any, targets: Iterable[str] | None = None, method: str = DEFAULT_BLANKET, **options: Any
) -> dict[str, Blanket]:
    """`blanket` for several targets, by default all. They share one reading of the data, and one count of tests."""
    if method == "iamb-fdr" and options.get("alpha") is None and not isinstance(data, IndependenceTest):
        options["alpha"] = DEFAULT_ALPHA  # it allows for the number of variables itself
    learner = pick(method, BLANKETS)
    opened, own = _open(data, method, learner, options)
    names = opened.search.test.names if targets is None else [targets] if isinstance(targets, str) else list(targets)
    found = learner(opened.search, [opened.position(name) for name in names], **own)
    return {
        name: Blanket(
            target=name,
            variables=opened.named(members),
            neighbours=None if spouses is None else opened.named(set(members) - set(spouses)),
            spouses=None if spouses is None else opened.named(spouses),
            undecided=opened.named(undecided),
            **opened.account(method, own),
        )
        for name, (members, undecided, spouses) in zip(names, found, strict=True)
    }


def neighbours(data: Any, target: str, method: str = "hiton-pc", **options: Any) -> Neighbours:
    """The target's parents and children, by "hiton-pc" or "mmpc". The options are those of `blanket`."""
    learner = pick(method, NEIGHBOURS)
    opened, own = _open(data, method, learner, options)
    ((members, undecided, _),) = learner(opened.search, [opened.position(_one_name(target))], **own)
    return Neighbours(
        target=target, variables=opened.named(members), undecided=opened.named(undecided), **opened.account(method, own)
    )


def local_structure(data: Any, target: str, method: str = "pcd-by-pcd", **options: Any) -> LocalStructure:
    """The target's direct causes and effects, by "pcd-by-pcd" or "cmb", assuming no hidden common causes."""
    learner = pick(method, STRUCTURES)
    opened, own = _open(data, method, learner, options)
    found = learner(opened.search, opened.position(_one_name(target)), **own)
    opened.notes += [
        f"The tests disagree on the direction between {target} and {name}." for name in opened.named(found.disputed)
    ]

    def having(marks: str) -> list[str]:
        return opened.named(other for other in found.marks if found.marks[other] == marks)

    return LocalStructure(
        target=target,
        variables=opened.named(found.marks),
        parents=having("<--"),
        children=having("-->"),
        undirected=having("---"),
        undecided=opened.named(found.undecided),
        explored=found.explored,
        **opened.account(method, own),
    )


def equivalent_blankets(
    data: Any, target: str, method: str = "iamb", *, max_blankets: int = 100, **options: Any
) -> EquivalentBlankets:
    """All minimal blankets, by TIE*. There are several where variables carry the same information, as copies do.

    `method` is the learner that it repeats: "iamb", "inter-iamb", or "hiton-pc" for sets of neighbours.
    """
    base = pick(method, EQUIVALENCE_BASES)
    opened, _ = _open(data, method, base, options)
    found, ended = tie_star(knowing_copies(opened.search), opened.position(_one_name(target)), base, max_blankets)
    if not ended:
        opened.notes.append(f"The search stopped at {len(found)} blankets, and there may be more.")
    account = opened.account("tie-star", {"base": method, "max_blankets": max_blankets})
    account["complete"] &= ended
    return EquivalentBlankets(target=target, blankets=[opened.named(members) for members in found], **account)


def causal_pairs(data: Any, method: str | None = None, **options: Any) -> CausalPairs:
    """Pairs of cause and effect that small patterns prove, even with hidden common causes.

    Parameters
    ----------
    method
        "lcd", "ccc" and "lcd-strict" need `exogenous`, the names of variables that no other causes. "y-structures",
        "blcd", "cd-b" and "cd-h" need no knowledge, and "ccu" finds what does not cause what. The default is
        "lcd-strict" if `exogenous` is given, and otherwise "y-structures".
    """
    method = method or ("lcd-strict" if "exogenous" in options else "y-structures")
    learner = pick(method, PAIRS)
    if method in BY_SCORE_ALONE and (refused := options.keys() & {"test", "alpha", "min_rows_per_cell", "argue"}):
        raise InputError(f"The method {method!r} uses a score, not tests. Leave out {', '.join(sorted(refused))}.")
    opened, own = _open(data, method, learner, options)
    tested = opened.search
    scored = with_score(tested) if method in (*BY_SCORE_ALONE, "cd-h") else tested
    searches = [tested, scored] if method == "cd-h" else [scored]
    best: dict[tuple[int, int], Claim] = {}
    for claim in learner(*searches, **own):
        if claim[:2] not in best or (claim.posterior or 0) > (best[claim[:2]].posterior or 0):
            best[claim[:2]] = claim
    if isinstance(scored.test, ScoreTest) and tested.data is not None:
        tested.test.count += scored.test.count
        opened.settings |= {"score": scored.test.name}
        if method in BY_SCORE_ALONE:
            opened.settings |= {"test": scored.test.name, "alpha": None}
        if scored.test.rows < tested.data.rows:
            opened.notes.append(f"The score used the {scored.test.rows:,} rows that have no missing value.")
    names = tested.test.names
    claims = [
        CausalPair(names[cause], names[effect], tuple(opened.named(because)), posterior, denied)
        for _, (cause, effect, because, posterior, denied) in sorted(best.items())
    ]
    return CausalPairs(claims=claims, **opened.account(method, own))


def _open(data: Any, method: str, learner: Any, options: dict[str, Any]) -> tuple[LocalStudy, dict[str, Any]]:
    shared, own = split_options(options)
    own = honoured(method, learner, own)
    return LocalStudy.open(data, **shared), own


def _one_name(target: Any) -> str:
    if not isinstance(target, str):
        raise InputError(f"The target is {target!r}. Give the name of one column, as text.")
    return target
