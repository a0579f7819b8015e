"""Why a claim has its status."""

from dataclasses import dataclass

from satcausal.records.findings import Finding
from satcausal.records.record import NamedEdges, Status


@dataclass(frozen=True)
class Deduction:
    """Under the supposition, at least `one_of` these claims holds `because` of these findings.

    `needs_supposition` says that the findings alone are shown not to suffice.
    """

    one_of: tuple[Finding, ...]
    because: tuple[Finding, ...]
    needs_supposition: bool = False


@dataclass(frozen=True)
class Argument:
    """A proof by contradiction: were `supposed` true, the other findings would make `contradicted` false.

    Where that finding denies a connection or an ancestry, `example` is a graph that fits the supposition and the other
    findings, and `path` is how it breaks that one. Other such graphs may do so by other paths.
    """

    supposed: Finding
    contradicted: Finding
    deductions: tuple[Deduction, ...] = ()
    path: tuple[tuple[str, str, str], ...] = ()
    example: tuple[tuple[str, str, str], ...] = ()


@dataclass(frozen=True)
class Grounds:
    """Kept findings that bear on an open claim without settling it. For a cause, `path` is the commonest sampled."""

    for_it: tuple[Finding, ...] = ()
    against: tuple[Finding, ...] = ()
    path: tuple[str, ...] = ()
    path_probability: float | None = None


@dataclass(frozen=True)
class Reason:
    """The answer about one claim, which is a finding of kind "joined", "edge", "confounded" or "causes".

    Attributes
    ----------
    findings
        For a present or absent claim, findings that force it. They are `minimal` if none can be left out.
    steps, argument
        The line of reasoning: as sentences, or as data for the view to put into words.
    support
        The strength of the weakest finding needed; a lower bound unless `exact_support`.
    with_it, without_it
        For a possible claim, a graph of each kind: a sampled one where there is one, or else one that fits.
    probability, largest_effect
        Where graphs were fitted. The second is the largest partial correlation that the data leave room for, if the
        pair is probably not joined.
    withheld
        For a possible claim, the status that its `findings` would force, were the fit not in doubt.
    grounds
        For any other possible claim, where graphs were fitted.
    """

    claim: Finding
    status: Status
    findings: tuple[Finding, ...] = ()
    minimal: bool = True
    steps: tuple[str, ...] = ()
    support: float | None = None
    with_it: NamedEdges | None = None
    without_it: NamedEdges | None = None
    argument: Argument | None = None
    exact_support: bool = True
    probability: float | None = None
    largest_effect: float | None = None
    withheld: Status | None = None
    grounds: Grounds | None = None
