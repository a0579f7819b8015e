"""Columns that one study copies from another are evidence only once."""

from collections.abc import Iterator, Sequence

from satcausal.studies.prepared import PreparedStudy


def redundant(studies: Sequence[PreparedStudy]) -> set[str]:
    """The studies that another one holds whole."""
    by_name, found = {study.name: study for study in studies}, set()
    for study in studies:
        for name, columns in study.copied.items():
            if (source := by_name.get(name)) is None or source.data is None or study.data is None:
                continue
            if (study.cut, study.fixed) != (source.cut, source.fixed):
                continue
            if {*study.data.names} <= {*columns}:
                found.add(study.name)
            elif {*source.data.names} <= {*columns} and source.data.rows == study.data.rows:
                found.add(name)
    return found


def repeated(study: PreparedStudy, counted: set[str]) -> Iterator[tuple[str, ...]]:
    """The groups of a study's columns whose relations one of the `counted` studies has given already."""
    return (columns for source, columns in study.copied.items() if source in counted and len(columns) > 1)
