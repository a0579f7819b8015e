"""A name for each study that does not depend on the order in which they were given."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from satcausal.core.errors import InputError
from satcausal.studies.unprepared import Draft


def content_hash(draft: Draft) -> str:
    """For a study that came from no file."""
    digest = hashlib.sha256(repr((draft.measured, draft.statements)).encode())
    if draft.data is not None:
        for column in draft.data.values.T:
            digest.update(np.ascontiguousarray(column).data)
    return digest.hexdigest()


def name_studies(drafts: Sequence[Draft]) -> None:
    """The first candidate that no other study has: a site's own name, a file's stem, or a frame's first variables."""
    unnamed = [
        (draft, [name + draft.part for name in (draft.site_name, *_candidates(draft, alone=len(drafts) == 1)) if name])
        for draft in drafts
        if not draft.name
    ]
    taken = {draft.name for draft in drafts}
    offered = Counter(name for _, names in unnamed for name in set(names))
    for draft, names in unnamed:
        draft.name = next((name for name in names if offered[name] == 1 and name not in taken), names[0])
    seen: dict[str, Draft] = {}
    for draft in drafts:
        if (other := seen.setdefault(draft.name, draft)) is not draft:
            raise InputError(
                f"{draft.place}: the name {draft.name!r} is also that of {other.place}. "
                "Give each study once, and with its own name."
            )


def _candidates(draft: Draft, alone: bool) -> list[str]:
    source = draft.study.source[1]
    if isinstance(source, Path):
        stem = Path(source.name.removesuffix(".gz")).stem
        return [stem, f"{source.resolve().parent.name}/{stem}", source.name, source.as_posix()]
    if alone:
        return ["data"]
    shown = ", ".join([*draft.measured[:4], "..."] if len(draft.measured) > 4 else draft.measured)
    design = hashlib.sha256(repr((draft.sha256, draft.study)).encode()).hexdigest()
    return [f"data({shown})", f"data({shown}) #{design[:4]}", f"data({shown}) #{design[:12]}"]
