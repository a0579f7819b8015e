"""Filling in the report's template."""

import base64
import gzip
import json
import re
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING, Any, NamedTuple

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import counted, few_of
from satcausal.records.overview import Overview
from satcausal.records.record import FEWEST_VALUES, Conflict, Record, Regime, strongest_first
from satcausal.records.result_file import plain, to_json
from satcausal.views import legend
from satcausal.views.differences import difference_sentence
from satcausal.views.edge_filter import grouped, has_statuses, is_filtered
from satcausal.views.formats import edge_table
from satcausal.views.report.methods import methods_paragraph
from satcausal.views.report.pair_findings import other_side, pairs_of
from satcausal.views.report.payload import is_weak, payload, support_steps, weak_title
from satcausal.views.sentences import conflict_sentence
from satcausal.views.text import summary

if TYPE_CHECKING:
    from jinja2 import Template

MOST_CONFLICTS = 500
_LONGEST_SETTING = 300


class _Cell(NamedTuple):
    """What a study did with a variable, and how many values of it it has."""

    role: str = ""
    values: str = ""
    share: float = 0
    is_sparse: bool = False


def report(record: Record, overview: Overview) -> str:
    """`overview` is of the whole result, even if the record is a filtered view."""
    titles = legend.group_titles(record)
    conflicts = strongest_first(overview.conflicts)
    differences = [one for one in overview.differences if {*one.variables} <= {*record.variables}]
    downloads = {"csv": edge_table.write(record)} | ({} if is_filtered(record) else {"json": to_json(record).encode()})
    data = json.dumps(payload(record, overview), separators=(",", ":"), allow_nan=False).encode()
    return _template().render(
        record=record,
        reading=legend,
        has_statuses=has_statuses(record),
        titles=titles,
        groups={group: len(edges) for group, edges in grouped(record).items() if group in titles},
        weak=weak_title(record) if any(is_weak(edge, record) for edge in record.edges) else None,
        has_effects=any(edge.effect for edge in record.edges),
        steps=support_steps(record),
        differences=[(one, difference_sentence(record.whole or record, one)) for one in differences],
        notes=overview.notes,
        overlap=list(zip(record.variables, *(_cells(study, record) for study in record.studies), strict=True)),
        fewest=FEWEST_VALUES,
        conflicts=[(one, _pairs(one, record)) for one in conflicts[:MOST_CONFLICTS]],
        by_study=legend.conflicts_by_study(conflicts),
        methods=methods_paragraph(record),
        settings=_settings(record),
        text=summary(record).splitlines(),
        packed={name: _packed(content) for name, content in (downloads | {"payload": data}).items()},
    )


def _packed(content: bytes) -> str:
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


def _cells(study: Regime, record: Record) -> list[_Cell]:
    cells = {}
    for name in study.measured:
        count = (study.recorded or {}).get(name, study.rows)
        is_sparse = name in study.sparse
        cells[name] = (
            _Cell("", f"{count:,}", count / study.rows, is_sparse) if count and study.rows else _Cell("", "●", 1)
        )
    roles = dict.fromkeys(study.cut, "hard") | study.intervention
    roles |= dict.fromkeys(study.fixed, "fixed") | dict.fromkeys(study.constant, "constant")
    return [cells.get(name, _Cell())._replace(role=roles.get(name, "")) for name in record.variables]


def _pairs(conflict: Conflict, record: Record) -> list[list[str]]:
    return [sorted(pair) for pair in pairs_of(conflict.finding) if pair.issubset(record.variables)][:2]


def _settings(record: Record) -> dict[str, str]:
    values = {"method": record.method, "version": record.version} | plain(record.settings)
    shown = {name: value if isinstance(value, str) else json.dumps(value) for name, value in values.items()}
    return {
        name: words for name, words in shown.items() if words not in ("", "null") and len(words) <= _LONGEST_SETTING
    }


@cache
def _template() -> "Template":
    from jinja2 import Environment, FunctionLoader, StrictUndefined  # slow to import
    from markupsafe import Markup, escape

    def printable(value: Any) -> Any:
        return plain_text(value) if isinstance(value, str) and not isinstance(value, Markup) else value

    def prose(words: str) -> Markup:
        """The sentences mark keys and commands with backticks."""
        return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(plain_text(words)))))

    environment = Environment(
        loader=FunctionLoader(lambda name: files(__package__).joinpath(name).read_text("utf-8")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=printable,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "prose": prose,
        "plain": plain_text,
        "other_side": other_side,
        "conflict_sentence": conflict_sentence,
        "grouped": "{:,}".format,
        "counted": counted,
        "few_of": few_of,
    }
    return environment.get_template("page.html")
