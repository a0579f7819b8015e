"""Putting measured tables into the docs, so that each figure stands once and can be remade."""

import re
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from satcausal.core.saving import write_whole

DOCS = Path(__file__).resolve().parents[1] / "docs"
SHARED = DOCS.parents[1] / "shared"


def bench_module(name: str) -> ModuleType:
    """One of the benchmark scripts, which import each other by name."""
    sys.path.append(str(SHARED / "bench"))
    return import_module(name)


def markdown(rows: Sequence[Mapping[str, Any]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    lines = [columns, ["---"] * len(columns), *([str(row.get(column, "")) for column in columns] for row in rows)]
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def publish(page: str, name: str, rows: Sequence[Mapping[str, Any]]) -> None:
    """Print the table, and put it between `<!-- name -->` and `<!-- /name -->` in that page of the docs."""
    table = markdown(rows)
    print(table, flush=True)
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    block = re.compile(f"{re.escape(start)}.*?{re.escape(end)}", re.DOTALL)
    text, found = block.subn(lambda _: f"{start}\n{table}\n{end}", (DOCS / page).read_text(encoding="utf-8"))
    if not found:
        raise SystemExit(f"docs/{page} has no {start} ... {end} block.")
    write_whole(DOCS / page, text)
