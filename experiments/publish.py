"""Putting measured tables and figures into the docs, so that each stands once and can be remade."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from satcausal.core.saving import write_whole

ROOT = Path(__file__).resolve().parents[1]
RESULTS, FIGURES = ROOT / "docs/results", ROOT / "docs/figures"


def markdown(rows: Sequence[Mapping[str, Any]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([str(row.get(column, "")) for column in columns] for row in rows)]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def shares(*values: float | None, digits: int = 2) -> str:
    """None is 0 of 0."""
    return " / ".join("-" if value is None else f"{value:.{digits}f}" for value in values)


def publish(page: str | Path, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Print the table, and put it between `<!-- name -->` and `<!-- /name -->` in that page of the results."""
    table, path = markdown(rows), RESULTS / page
    print(table, flush=True)
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    block = re.compile(f"{re.escape(start)}.*?{re.escape(end)}", re.DOTALL)
    # Without the blank lines, the site's Markdown takes the comments for rows.
    text, found = block.subn(lambda _: f"{start}\n\n{table}\n\n{end}", path.read_text(encoding="utf-8"))
    if not found:
        raise ValueError(f"{path} has no {start} ... {end} block.")
    write_whole(path, text)


def publish_figure(name: str, figure: Figure) -> None:
    """The same figure gives the same file."""
    with rc_context({"svg.hashsalt": name, "svg.fonttype": "none"}):
        figure.savefig(FIGURES / name, metadata={"Date": None})
