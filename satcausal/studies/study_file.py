"""The study file."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from satcausal.core.errors import InputError, unknown
from satcausal.tables import limits
from satcausal.tables.study import OPTIONS, SOURCES, Study
from satcausal.tables.text import decode, read_bytes

KEYED_BY_VARIABLE = ("intervention", "rename", "transform", "types", "missing", "where")


def is_study_file(source: object) -> bool:
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith((".toml", ".toml.txt"))


def read_lines(path: Path, notes: list[str]) -> list[str]:
    return re.split(r"\r\n?|\n", decode(read_bytes(path), str(path), notes))


def parse_toml(lines: list[str], path: Path) -> dict[str, Any]:
    text = "\n".join(lines)
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(found[1]) - 1] if found else text.rpartition("\n")[2]
        raise InputError(f"{path}: {error}, in {line.strip()[:80]!r}. {_remedy(line, str(error))}") from error


def _remedy(line: str, error: str) -> str:
    if "\\" in line:
        return "Write paths with forward slashes."
    if re.search("[“”„‘’]", line):
        return 'Use straight quotation marks (").'
    if re.search("[\xa0\u200b]", line):
        return "It holds a no-break or zero-width space; type it again."
    if "twice" in error or "overwrite" in error:
        return "Start each study with [[study]], and give each key once."
    return (
        'Write key = "value", with quotation marks round text and round any name that is not plain letters and digits.'
    )


def read_study_file(path: Path, notes: list[str]) -> tuple[list[tuple[Study, str]], Any]:
    """Each study with its place in the file, and the knowledge section."""
    content = parse_toml(read_lines(path, notes), path)
    for key in content:
        if key not in ("study", "knowledge"):
            if key in (*SOURCES, *OPTIONS):
                raise InputError(f"{path}: `{key}` stands outside any study. Put a line [[study]] above it.")
            raise unknown("section", key, ["study", "knowledge"], str(path))
    entries = content.get("study", [])
    entries = [entries] if isinstance(entries, dict) else entries
    if not entries or not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise InputError(f'{path}: there are no studies. Start each with a line [[study]], then data = "table.csv".')
    limits.check_studies(str(path), len(entries))
    places = [f"{path}, study {entry.get('name', count)!r}" for count, entry in enumerate(entries, 1)]
    studies = [(_study(entry, path.parent, place), place) for entry, place in zip(entries, places, strict=True)]
    return studies, content.get("knowledge")


def _study(entry: dict[str, Any], folder: Path, place: str) -> Study:
    for key, value in entry.items():
        if key in SOURCES:
            if not isinstance(value, str) or not value.strip() or not value.isprintable():
                raise InputError(
                    f"{place}: `{key}` cannot be {value!r}. "
                    f'Give a path with forward slashes, as {key} = "folder/file.csv".'
                )
            entry[key] = folder / os.path.expanduser(value.strip().replace("\\", "/"))
        elif key not in OPTIONS:
            raise unknown("key", key, [*SOURCES, *OPTIONS], place)
        elif key in KEYED_BY_VARIABLE and isinstance(value, dict):
            entry[key] = _undotted(value)
    return Study(**entry)


def _undotted(table: Mapping[str, Any]) -> dict[str, Any]:
    """TOML reads the bare name il.6 as a table within a table."""
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, dict) and not value.keys() <= {"min", "max"}:
            flat |= {f"{key}.{rest}": inner for rest, inner in _undotted(value).items()}
        else:
            flat[key] = value
    return flat
