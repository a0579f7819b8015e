"""What every figure shares: its style, and saving it so that the same figure gives the same file."""

import io
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from satcausal.core.saving import Format

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INK, ACCENT = "#1d4e89", "#c2410c"
Draw = Callable[["Figure", Any], None]
"""Sets the size of an empty figure, and draws its subject on it."""


def figure_formats(draw: Draw) -> dict[str, Format]:
    return {
        f".{kind}": Format(partial(rendered, draw, kind=kind), needs="matplotlib") for kind in ("svg", "png", "pdf")
    }


def rendered(draw: Draw, subject: Any, kind: str) -> bytes:
    import matplotlib
    from matplotlib.figure import Figure

    # A name with two dollar signs would otherwise be read as mathematics.
    with matplotlib.rc_context({"text.parse_math": False, "svg.hashsalt": "satcausal", "font.size": 9}):
        draw(figure := Figure(layout="constrained"), subject)
        figure.savefig(buffer := io.BytesIO(), format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None)
    return buffer.getvalue()
