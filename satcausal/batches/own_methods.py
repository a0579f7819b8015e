"""A user's function as a method of a batch."""

import hashlib
import inspect
import runpy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle

from satcausal.api.exchange import import_graph
from satcausal.api.result import Result
from satcausal.core.errors import InputError
from satcausal.records.record import Record
from satcausal.studies.loading import load_studies
from satcausal.tables.study import Study


@dataclass(frozen=True)
class OwnMethod:
    """`path` is the file that defines the function, if one does."""

    function: Callable[..., Any]
    path: Path | None

    @classmethod
    def named(cls, method: Any, folder: Path) -> "OwnMethod | None":
        """From a function, or from "file.py:function". None for anything else."""
        if callable(method):
            file = getattr(inspect.getmodule(method), "__file__", None)
            return cls(method, Path(file).absolute() if file and Path(file).is_file() else None)
        file, _, name = str(method).rpartition(":")
        if not file.endswith(".py"):
            return None
        path = (folder / file).absolute()
        try:
            defined = runpy.run_path(str(path))
        except Exception as error:
            raise InputError(f"{path}: cannot be run ({type(error).__name__}: {error}). Mend the file.") from error
        if not callable(defined.get(name)):
            raise InputError(f"{path}: it has no function {name!r}. Name one that it defines.")
        return cls(defined[name], path)

    def check(self, options: Mapping[str, Any]) -> None:
        try:
            inspect.signature(self.function).bind([], **options)
        except TypeError as error:
            raise InputError(f"the function must take the studies and the options given ({error}).") from error

    def digest(self) -> str:
        """It changes with the function, so that a journal does not answer for another."""
        source = self.path.read_bytes() if self.path else b""
        return hashlib.sha256(source + cloudpickle.dumps(self.function)).hexdigest()

    def result_of(self, returned: Any, studies: list[Study]) -> Result:
        """A graph of another kind may leave out the variables that have no edge."""
        if isinstance(returned, Result):
            return returned
        if returned is None:
            raise InputError("The function returned None. Return a Result or a graph; [] is one without edges.")
        is_empty = isinstance(returned, list | tuple) and not returned
        record = Record("import", (), [], "cpdag") if is_empty else import_graph(returned).record
        names = load_studies(studies).variables
        if record.variables and {*record.variables}.isdisjoint(names):
            raise InputError(f"The function's graph names no variable of the data, such as {names[0]!r}. Use those.")
        record.variables = tuple(dict.fromkeys([*record.variables, *names]))
        return Result(record)
