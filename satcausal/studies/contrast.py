"""What differs between a study and its baseline, by their design."""

from dataclasses import dataclass

from satcausal.records.findings import BY_DESIGN, Finding
from satcausal.records.record import Regime
from satcausal.studies.prepared import PreparedStudy
from satcausal.tables.table import Correlations, Table


def comparable_columns(first: Table | Correlations, second: Table | Correlations) -> list[str]:
    """The shared columns. Correlations alone have none, and beside a summary only continuous ones count.

    Weighted rows have none either, since the way they were sampled would pass for a shift.
    """
    shared = set(first.names) & set(second.names)
    for data, other in ((first, second), (second, first)):
        if isinstance(data, Correlations):
            if data.means is None or data.deviations is None:
                return []
        elif data.weights is not None:
            return []
        elif isinstance(other, Correlations):
            shared &= {name for name, kind in zip(data.names, data.types, strict=True) if kind == "continuous"}
    return sorted(shared)


@dataclass(frozen=True)
class Contrast:
    """The context points into its `direct` targets, into children of those that it acts `through`, and if it is
    `unknown`, anywhere. `columns` can be compared between the two studies."""

    study: PreparedStudy
    baseline: PreparedStudy
    direct: tuple[str, ...]
    through: tuple[str, ...]
    unknown: bool
    columns: tuple[str, ...]

    @classmethod
    def of(cls, study: PreparedStudy, baseline: PreparedStudy) -> "Contrast":
        """What both studies list is taken to be the same in both, unless nothing else differs."""
        ours, theirs = set(study.intervention.items()), set(baseline.intervention.items())
        unknown = study.unknown_target or baseline.unknown_target
        differing = ours ^ theirs or (set() if unknown else ours)
        cut = set(study.cut) & set(baseline.cut)
        # A variable that is cut off in both loses every arrow into it, so its children must carry the difference.
        through = {name for name, kind in differing if kind == "activity" or name in cut}
        direct = {name for name, kind in differing if kind != "activity" and name not in cut}
        assert study.data is not None and baseline.data is not None
        copied = {name for names in study.copied.values() for name in names} | set(baseline.copied.get(study.name, ()))
        left_out = copied | (cut & through)
        columns = tuple(name for name in comparable_columns(study.data, baseline.data) if name not in left_out)
        return cls(study, baseline, tuple(sorted(direct)), tuple(sorted(through)), unknown, columns)

    @property
    def obstacle(self) -> str | None:
        """Why the two cannot be compared, and the remedy."""
        if not (self.direct or self.through or self.unknown):
            return 'neither declares an intervention. If something was done, give intervention = "unknown"'
        if self.study.selected_on or self.baseline.selected_on:
            return "one was selected, and that would pass for a shift. Leave `baseline` out"
        if uneven := (set(self.study.fixed) ^ set(self.baseline.fixed)) - {*self.direct, *self.through}:
            return (
                f"only one of them fixes {min(uneven)!r}, so their populations differ. Keep the like rows of the other"
            )
        if not self.columns:
            return "they share no column with rows or means of its own. Give tables, or files from `summarise`"
        return None

    @property
    def in_sight(self) -> bool:
        """Whether the context's children are all known and compared."""
        return not self.unknown and not self.through and set(self.direct) <= set(self.columns)

    def regime(self, name: str, context: str) -> Regime:
        """The two studies as one, in which the context varies. A target held at one value in only one is unmeasured."""
        first, second = self.study, self.baseline
        fixed = (set(first.fixed) & set(second.fixed)) - set(self.direct)
        constant = (set(first.constant) & set(second.constant)) - set(self.direct)
        cut = set(first.cut) & set(second.cut)
        return Regime(name, (context, *self.columns), tuple(sorted(cut)), tuple(sorted(fixed)), tuple(sorted(constant)))

    def design_findings(self, context: str) -> list[Finding]:
        """An edge into a target that cannot be compared is left to the evidence, as nothing shows how strong it is."""
        findings = [Finding("exogenous", (context,), source=BY_DESIGN)]
        findings += [Finding("edge", (context, name), source=BY_DESIGN) for name in self.direct if name in self.columns]
        if not self.unknown and not self.through:
            findings.append(Finding("acts-only-on", (context, *self.direct), source=BY_DESIGN))
        elif not self.unknown and not self.direct:
            findings.append(Finding("acts-through", (context, *self.through), source=BY_DESIGN))
        return findings
