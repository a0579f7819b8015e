"""How often each test rejects a true independence, and how often it finds a weak dependence."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import special

from experiments.publish import publish
from experiments.running import Row, measured, run_parts
from satcausal.independence.choose import make_test
from satcausal.tables.table import ColumnType, Table
from tests.independence import shifts

DRAWS, POWER_DRAWS = 1000, 100
LINK = 0.3
KINDS: dict[str, tuple[ColumnType, int]] = {
    "gaussian": ("continuous", 0),
    "lognormal": ("continuous", 0),
    "skewed noise": ("continuous", 0),
    "very skewed noise": ("continuous", 0),
    "t2 noise": ("continuous", 0),
    "Cauchy noise": ("continuous", 0),
    "squared": ("continuous", 0),
    "binary": ("binary", 2),
    "category": ("categorical", 3),
    "ordinal": ("ordinal", 6),
}


def case(test: str, x: str, y: str, given: str, rows: int = 300, **more: Any) -> Row:
    return {"test": test, "x": x, "y": y, "given": given, "rows": rows} | more


def alike(test: str, kind: str, rows: int = 300, **more: Any) -> Row:
    return case(test, kind, kind, kind, rows, **more)


CASES = [
    alike("fisher-z", "gaussian"),
    case("fisher-z", "gaussian, gaussian", "gaussian", "gaussian", missing=0.2),
    alike("fisher-z", "lognormal"),
    alike("rank", "lognormal"),
    case("rank", "lognormal, gaussian", "lognormal", "lognormal", missing=0.2),
    alike("auto", "lognormal"),
    alike("auto", "skewed noise"),
    alike("auto", "very skewed noise"),
    alike("auto", "t2 noise"),
    alike("auto", "Cauchy noise"),
    case("auto", "squared", "squared", "gaussian"),
    alike("auto", "gaussian", 600, design="clustered"),
    case("auto", "binary", "category", "gaussian", 600, design="clustered"),
    alike("auto", "very skewed noise", 600, design="clustered"),
    alike("auto", "gaussian", 600, design="weighted"),
    case("auto", "binary", "category", "gaussian, binary", 600, design="weighted"),
    alike("nonlinear", "gaussian"),
    alike("nonlinear", "gaussian", 50),
    case("nonlinear", "squared", "squared", "gaussian, gaussian", 2000),
    case("nonlinear", "category", "ordinal", "gaussian, binary", 600, missing=0.2),
    alike("g2", "category", 600),
    alike("chi2", "category", 600),
    alike("mutual-information", "category", 600),
    case("mutual-information", "binary, binary", "binary", "binary"),
    alike("g2", "category", 60, min_rows_per_cell=0),
    alike("mutual-information", "category", 60, min_rows_per_cell=0),
    case("mixed", "gaussian", "category", "gaussian, binary"),
    case("mixed", "lognormal", "binary", "lognormal"),
    case("mixed", "binary", "binary", "gaussian, category", missing=0.2),
    case("mixed", "category", "category", "gaussian"),
    case("mixed", "ordinal", "ordinal", "gaussian", 600),
    case("mixed", "gaussian, binary", "category", "gaussian"),
]


def variable(kind: str, cause: np.ndarray, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The values as measured, and on the scale on which they act."""
    if levels := KINDS[kind][1]:
        scores = np.linspace(-1, 1, levels)
        codes = (np.outer(cause, scores) + rng.gumbel(size=(len(cause), levels))).argmax(axis=1)
        return codes, scores[codes]
    noise = rng.normal(size=len(cause))
    if kind == "skewed noise":
        noise = -special.log_ndtr(noise) - 1
    elif kind == "very skewed noise":
        noise = (np.exp(noise) - math.exp(0.5)) / 2
    elif kind in ("t2 noise", "Cauchy noise"):
        noise = rng.standard_t(2 if kind == "t2 noise" else 1, len(cause))
    acting = 0.7 * (cause**2 if kind == "squared" else cause) + noise
    return np.exp(acting) if kind == "lognormal" else acting, acting


def sample(
    kinds: list[list[str]], rows: int, link: float, missing: float, design: str, rng: np.random.Generator
) -> Table:
    """The conditions cause both sides, and the first of x causes y with the weight `link`."""
    x_kinds, y_kinds, given_kinds = kinds
    rows *= 5 if design == "weighted" else 1
    clusters = np.arange(rows) // 15

    def shared() -> Any:
        return 1.5 * rng.normal(size=rows)[clusters] if design == "clustered" else 0

    given = [variable(kind, np.zeros(rows) + shared(), rng) for kind in given_kinds]
    common = np.sum([acting for _, acting in given], axis=0)
    xs = [variable(kind, common + shared(), rng) for kind in x_kinds]
    ys = [variable(kind, common + link * xs[0][1] + shared(), rng) for kind in y_kinds]
    values = np.array([recorded for recorded, _ in xs + ys + given], float).T
    values[rng.random(values.shape) < missing] = np.nan
    types = tuple(KINDS[kind][0] for part in kinds for kind in part)
    table = Table(tuple(f"v{column}" for column in range(len(types))), values, types)
    if design == "weighted":
        chance = np.where(xs[0][1] + ys[0][1] > 0.5, 0.4, 0.1)
        return replace(table, weights=1 / chance).take(rng.random(rows) < chance)
    return replace(table, clusters=clusters) if design == "clustered" else table


def rejections(
    test: str,
    x: str,
    y: str,
    given: str,
    rows: int,
    missing: float = 0,
    min_rows_per_cell: float | None = None,
    design: str = "",
) -> dict[str, str]:
    rng = np.random.default_rng(0)
    kinds = [part.split(", ") for part in (x, y, given)]
    question = np.split(np.arange(sum(map(len, kinds))), np.cumsum([len(part) for part in kinds[:2]]))

    def p_values(link: float, draws: int) -> np.ndarray:
        samples = (sample(kinds, rows, link, missing, design, rng) for _ in range(draws))
        return np.exp([make_test(data, test, 0.01, min_rows_per_cell)(*question).log_p for data in samples])

    null, linked = p_values(0, DRAWS), p_values(LINK, POWER_DRAWS)
    decided = null[~np.isnan(null)]
    return {
        "at 0.05": f"{np.mean(decided < 0.05):.3f}",
        "at 0.01": f"{np.mean(decided < 0.01):.3f}",
        "undecidable": f"{np.isnan(null).mean():.2f}",
        "power at 0.05": f"{np.mean(linked < 0.05):.2f}",
    }


def independence() -> None:
    table = []
    for row in measured(rejections, CASES):
        gaps = f", {row['missing']:.0%} of cells missing" if "missing" in row else ""
        rule = ", sparse rule off" if "min_rows_per_cell" in row else ""
        rule += f", {row['design']}" if "design" in row else ""
        shown = {name: row[name] for name in row if name not in ("missing", "min_rows_per_cell", "design", "seconds")}
        table.append(shown | {"test": f"`{row['test']}`", "rows": f"{row['rows']}{gaps}{rule}"})
    publish("tests.md", "levels", table)


def shift() -> None:
    columns = {"Level, 100 rows": (100, 0.0), "Level, 1,000 rows": (1000, 0.0), "Power, 1,000 rows": (1000, 0.5)}
    table = []
    for mechanism in shifts.MECHANISMS:
        tasks = [{"mechanism": mechanism, "rows": rows, "change": change} for rows, change in columns.values()]
        rates = (f"{row['rate']:.3f}" for row in measured(shifts.rejections, tasks))
        table.append({"Response": mechanism} | dict(zip(columns, rates, strict=True)))
    publish("tests.md", "shift", table)


if __name__ == "__main__":
    run_parts(independence, shift)
