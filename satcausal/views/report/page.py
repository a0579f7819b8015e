"""Filling in the report's template."""

import json
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from satcausal.core.escaping import plain_text
from satcausal.records.record import Record, Regime
from satcausal.records.result_file import plain
from satcausal.views import legend
from satcausal.views.edge_filter import grouped, has_statuses, is_summary
from satcausal.views.report.payload import payload, support_steps
from satcausal.views.sentences import conflict_sentence, sentence
from satcausal.views.text import summary

if TYPE_CHECKING:
    from jinja2 import Template

MOST_CONFLICTS = 500
_MOST_HEADLINES = 8
_LONGEST_SETTING = 300


def report(record: Record) -> str:
    groups = {group: edges for group, edges in grouped(record).items() if group in legend.group_titles(record)}
    return _template().render(
        record=record,
        reading=legend,
        is_summary=is_summary(record),
        has_statuses=has_statuses(record),
        titles=legend.group_titles(record),
        groups=groups,
        firmest=groups["present"][:_MOST_HEADLINES],
        steps=support_steps(record),
        overlap=list(zip(record.variables, *(_roles(study, record) for study in record.studies), strict=True)),
        conflicts=legend.strongest_first(record.conflicts)[:MOST_CONFLICTS],
        settings=_settings(record),
        text=summary(record).splitlines(),
        payload=payload(record),
    )


def _roles(study: Regime, record: Record) -> list[str]:
    """What the study did with each variable; empty if it left it out."""
    roles = dict.fromkeys(study.measured, "measured") | dict.fromkeys(study.cut, "hard") | study.intervention
    roles |= dict.fromkeys(study.fixed, "fixed") | dict.fromkeys(study.constant, "constant")
    return [roles.get(name, "") for name in record.variables]


def _settings(record: Record) -> dict[str, str]:
    values = {"method": record.method, "version": record.version} | plain(record.settings)
    shown = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
    return {
        name: words for name, words in shown.items() if words not in ("", "null") and len(words) <= _LONGEST_SETTING
    }


@cache
def _template() -> "Template":
    from jinja2 import Environment, FunctionLoader, StrictUndefined  # slow to import
    from markupsafe import Markup

    def printable(value: Any) -> Any:
        return plain_text(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    environment = Environment(
        loader=FunctionLoader(lambda name: files(__package__).joinpath(name).read_text("utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"sentence": sentence, "conflict_sentence": conflict_sentence, "grouped": "{:,}".format}
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.get_template("page.html")
