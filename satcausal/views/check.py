"""What `check` found, as text and as JSON."""

import json
from collections.abc import Iterator
from dataclasses import fields
from itertools import groupby

from satcausal.core.escaping import plain_text
from satcausal.core.phrases import listed
from satcausal.records.checkup import Checkup, StudyOverview
from satcausal.views.text import aligned, paragraphs, rest_of, wrapped

MOST_VARIABLES, MOST_ITEMS, STUDIES_ACROSS = 120, 12, 10
_SAVE = "save the check as .txt to see them"


def as_text(checkup: Checkup, *, whole: bool = False) -> str:
    """Long lists are cut short unless `whole`."""
    most = None if whole else MOST_ITEMS
    blocks = [_studies(checkup), *_variables(checkup, None if whole else MOST_VARIABLES), _apart(checkup, most)]
    for heading, group in groupby(checkup.flags, key=lambda flag: flag.heading):
        flags = list(group)
        title = f"{'Warning' if flags[0].important else 'Remark'}: {heading[0].lower()}{heading[1:]}"
        blocks.append([title, *_items([flag.text for flag in flags], most), *wrapped(flags[0].remedy, "  ")])
    if checkup.notes:
        blocks.append(["In reading the files", *_items(checkup.notes, most)])
    if not checkup.flags:
        blocks.append(["Nothing else looks wrong." if checkup.notes else "Nothing looks wrong."])
    return paragraphs(blocks)


def as_json(checkup: Checkup) -> str:
    studies, flags = ([part._asdict() for part in parts] for parts in (checkup.studies, checkup.flags))
    content = (
        {"kind": "satcausal check", "format": 1}
        | {part.name: getattr(checkup, part.name) for part in fields(checkup)}
        | {"studies": studies, "flags": flags}
    )
    return json.dumps(content, ensure_ascii=False, indent=1) + "\n"


def _count(count: int | None) -> str:
    return "" if count is None else f"{count:,}"


def _studies(checkup: Checkup) -> list[str]:
    rows: list[tuple[str, ...]] = [("", "study", "rows", "complete", "variables", "test", "design")]
    for number, study in enumerate(checkup.studies, 1):
        counts = map(_count, (study.rows, study.complete_rows, len(study.usable)))
        rows.append((f"#{number}", plain_text(study.name), *counts, study.test or "", plain_text(study.design)))
    return [f"Studies ({len(checkup.studies):,})", *aligned(rows)]


def _cell(study: StudyOverview, name: str) -> str:
    return _count(study.usable[name]) or "stated" if name in study.usable else study.untested.get(name, ".")


def _variables(checkup: Checkup, most: int | None) -> Iterator[list[str]]:
    names = list(checkup.types)
    for start in range(0, len(checkup.studies), STUDIES_ACROSS):
        studies = checkup.studies[start : start + STUDIES_ACROSS]
        rows = [["variable", "type", *(f"#{start + step + 1}" for step in range(len(studies)))]]
        rows += [
            [plain_text(name), checkup.types[name], *(_cell(study, name) for study in studies)] for name in names[:most]
        ]
        title = (
            "Variables, continued"
            if start
            else f"Variables ({len(names):,}): usable rows in each study; a dot is not measured"
        )
        yield [title, *aligned(rows), *rest_of(len(names), most, _SAVE)]


def _apart(checkup: Checkup, most: int | None) -> list[str]:
    if len(checkup.studies) < 2:
        return []
    count = sum(len(first) * len(second) for first, second in checkup.apart)
    if not count:
        return ["Every pair of variables was measured together in some study."]
    lines = [
        " with ".join(listed(list(group), most=most or len(group)) for group in groups) for groups in checkup.apart
    ]
    return [f"Pairs never measured together ({count:,})", *_items(lines, most)]


def _items(texts: list[str], most: int | None) -> list[str]:
    return [*wrapped(texts[:most], "  - "), *rest_of(len(texts), most, _SAVE)]
