"""Reading discrete networks from BIF, and linear Gaussian ones from JSON."""

import math
import os
import re
from pathlib import Path

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat, ValidationError

from satcausal.core.errors import InputError, first_fault, unknown
from satcausal.simulation.mechanisms import Additive, Categorical, Mechanism
from satcausal.simulation.network import Network
from satcausal.tables.text import decode, read_bytes

MAX_TABLE_CELLS = 10_000_000
"""80 MB for one variable's probabilities."""
_REMARK = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?\*/|(?<=[{;\s])property\s[^;{}]*;', re.DOTALL)
_VARIABLE = re.compile(r'\bvariable\s+("[^"]*"|[^\s{]+)\s*\{\s*type\s+discrete\s*\[\s*\d+\s*\]\s*\{([^}]*)\}')
_PROBABILITY = re.compile(r"\bprobability\s*\(([^)]*)\)\s*\{([^}]*)\}")
_ENTRY = re.compile(r"\s*(?:(table|default)\b|\((.*)\))(.*)", re.DOTALL)
ROUNDED = 0.02
"""How far from 1 a row of probabilities may add up, since files round them."""


def read_network(path: str | os.PathLike[str]) -> Network:
    """Read a .bif or .json file, which may be gzipped."""
    path = Path(path)
    parse = {".bif": _from_bif, ".json": _from_json}.get(Path(path.name.lower().removesuffix(".gz")).suffix)
    if parse is None:
        raise InputError(f"{path}: not a network file. Give a .bif, .bif.gz or .json file.")
    text = decode(read_bytes(path), str(path), []).replace("\r\n", "\n")
    if not (mechanisms := parse(text, str(path))):
        raise InputError(f"{path}: no variable is declared. Give a network file.")
    return Network(mechanisms)


def _from_bif(text: str, path: str) -> dict[str, Mechanism]:
    text = _REMARK.sub(lambda remark: remark[1] or "\n" * remark[0].count("\n"), text)
    levels = {name.strip('"'): _words(listed) for name, listed in _VARIABLE.findall(text)}
    mechanisms: dict[str, Mechanism] = {}
    for block in _PROBABILITY.finditer(text):
        line = text.count("\n", 0, block.start()) + 1
        place = f"{path}, line {line}"
        family = _words(block[1]) or ("",)
        for name in family:
            if name not in levels:
                raise unknown("discrete variable", name, levels, place)
        child, parents = family[0], family[1:]
        if child in mechanisms:
            raise InputError(f"{place}: {child!r} has a second probability block. Keep one.")
        table = _table(block[2], [levels[name] for name in (*parents, child)], f"{place}, table of {child!r}")
        mechanisms[child] = Categorical(parents, table, levels[child])
    if lacking := [name for name in levels if name not in mechanisms]:
        raise InputError(f"{path}: {lacking[0]!r} has no probability block. Add one, or check that the file is whole.")
    return {name: mechanisms[name] for name in levels}


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.strip('"') for word in re.findall(r'"[^"]*"|[^\s,|]+', text))


def _table(body: str, axes: list[tuple[str, ...]], place: str) -> np.ndarray:
    """`axes` holds the levels of each parent, and last those of the child."""
    shape = [len(levels) for levels in axes]
    if math.prod(shape) > MAX_TABLE_CELLS:
        raise InputError(f"{place}: it has over {MAX_TABLE_CELLS:,} cells. Give the variable fewer parents.")
    table = np.full(shape, np.nan)
    for entry in filter(str.strip, body.split(";")):
        try:
            if not (parts := _ENTRY.fullmatch(entry)):
                raise ValueError(entry)
            numbers = np.array(_words(parts[3]), float)
            if parts[1] == "table":  # the child's level changes slowest
                table[...] = np.moveaxis(numbers.reshape(shape[-1], *shape[:-1]), 0, -1)
            elif parts[1] == "default":
                table[np.isnan(table[..., 0])] = numbers.reshape(shape[-1])
            else:
                row = tuple(levels.index(word) for levels, word in zip(axes[:-1], _words(parts[2]), strict=True))
                table[row] = numbers.reshape(shape[-1])
        except ValueError as error:
            remedy = f"Give a declared level of each parent, then {shape[-1]} probabilities."
            raise InputError(f"{place}: cannot use {entry.strip()[:60]!r}. {remedy}") from error
    totals = table.sum(axis=-1, keepdims=True)
    if len(faulty := np.argwhere(~((np.abs(totals - 1) < ROUNDED) & (table >= 0)))):
        shown = ", ".join(levels[level] for levels, level in zip(axes[:-1], faulty[0], strict=False))
        raise InputError(f"{place}: the row ({shown}) is missing or faulty. Give probabilities that add up to 1.")
    return table / totals


class _Equation(BaseModel, extra="forbid"):
    intercept: FiniteFloat = 0.0
    coefficients: dict[str, FiniteFloat] = {}
    variance: FiniteFloat = Field(1.0, gt=0)


class _GaussianFile(BaseModel):
    parameters: dict[str, _Equation]


def _from_json(text: str, path: str) -> dict[str, Mechanism]:
    try:
        equations = _GaussianFile.model_validate_json(text).parameters
    except ValidationError as error:
        place, fault = first_fault(error)
        remedy = 'Under "parameters", give each variable its "intercept", "coefficients" and "variance".'
        raise InputError(f"{', '.join(filter(None, (path, place)))}: {fault}. {remedy}") from error
    mechanisms: dict[str, Mechanism] = {}
    for name, equation in equations.items():
        parents, weights = tuple(equation.coefficients), tuple(equation.coefficients.values())
        for parent in parents:
            if parent not in equations:
                raise unknown("variable", parent, equations, f"{path}, coefficients of {name!r}")
        mechanisms[name] = Additive(parents, weights, equation.intercept, math.sqrt(equation.variance))
    return mechanisms
