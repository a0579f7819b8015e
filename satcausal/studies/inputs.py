"""The files behind an answer, which saving it must not write over."""

import inspect
import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast

from satcausal.core.memory import within_memory
from satcausal.core.saving import Answer, Inputs
from satcausal.studies.study_file import is_study_file, read_study_file
from satcausal.tables.study import Study
from satcausal.tables.text import read_bytes

Arguments = ParamSpec("Arguments")
Made = TypeVar("Made")
_DIGEST = re.compile(rb'"sha256": "(\w{64})"')
"""How a saved result names the files of its studies."""


def inputs_of(source: Any, *others: Any) -> Inputs:
    """`source` is data, studies or an earlier answer. Of the `others`, such as knowledge, only paths count."""
    found: set[Path | str] = {
        Path(path).expanduser().absolute() for path in (source, *others) if isinstance(path, str | os.PathLike)
    }
    if isinstance(source, Answer):
        found |= source.inputs
    elif isinstance(source, Study):
        found |= inputs_of(None, *source.paths)
    elif is_study_file(source):
        studies, knowledge = read_study_file(Path(source), [])
        found |= inputs_of([study for study, _ in studies], knowledge)
    elif isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json" and Path(source).is_file():
        found.update(digest.decode() for digest in _DIGEST.findall(read_bytes(Path(source))))
    elif isinstance(source, Collection) and not isinstance(source, str | Mapping) and not hasattr(source, "shape"):
        found.update(*(inputs_of(part) for part in source if not isinstance(part, list | tuple)))
    return frozenset(found)


def keeps_inputs(function: Callable[Arguments, Made]) -> Callable[Arguments, Made]:
    """The answers of this function will remember the files behind its first argument and its `knowledge`.

    Every public function passes through here, so this is also where a lack of memory gets its message.
    """
    first = next(iter(inspect.signature(function).parameters))

    @wraps(function)
    def keeping(*args: Any, **options: Any) -> Made:
        if not args and first not in options:
            return function(*args, **options)
        source = args[0] if args else options.pop(first)
        source = list(source) if isinstance(source, Iterator) else source  # as from Path.glob
        inputs = inputs_of(source, options.get("knowledge"))  # first: the study file may be edited during a long run
        with within_memory():
            made = cast(Any, function)(source, *args[1:], **options)
        for answer in made.values() if isinstance(made, dict) else [made]:
            object.__setattr__(answer, "inputs", answer.inputs | inputs)  # some are frozen
        return made

    return keeping
