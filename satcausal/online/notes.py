"""What a reader of a stream's graph should know about the rows behind it."""

from satcausal.core.phrases import few_of
from satcausal.online.detectors import SPARE_ROWS, WindowDetector
from satcausal.online.state import State

ASSUMPTION = "Between changes, the rows are independent draws from one linear model with roughly normal errors."
SERIAL_LIMIT = 1.8


def is_too_early(state: State) -> bool:
    """With so few rows, a missing edge says nothing."""
    return state.estimate.size < len(state.settings.variables) + SPARE_ROWS


def stream_notes(state: State) -> tuple[str, ...]:
    settings, estimate, notes = state.settings, state.estimate, []
    if state.changes:
        weak = " Weak edges may be missing until more have come." if estimate.size < settings.settling else ""
        notes.append(
            f"The stream last changed near row {state.changes[-1].row:,}, "
            f"and the graph rests on about {int(estimate.size):,} rows.{weak}"
        )
    if is_too_early(state):
        notes.append("There are too few rows to tell a missing edge from a weak one, so the graph is not complete.")
    if settings.tests_with_row_count and state.used > 1.1 * estimate.size:
        notes.append(f"The tests were told of all {state.used:,} rows, as published, so expect false edges.")
    if state.skipped:
        first = state.first_skipped[0]
        notes.append(f"Rows skipped: {state.skipped:,} of {state.rows:,}. First at row {first.row:,}: {first.reason}.")
    if determined := [
        name for name, is_so in zip(sorted(settings.variables), estimate.determined(), strict=True) if is_so
    ]:
        notes.append(f"Other variables determine {few_of(determined)}, so not all of them can be tested. Drop one.")
    if isinstance(state.detector, WindowDetector) and state.detector.serial_dependence > SERIAL_LIMIT:
        remedy = "Thin the stream" if settings.difference else "Take differences, or thin the stream"
        notes.append(f"Rows resemble the rows before them, which makes false edges likelier. {remedy}.")
    return tuple(notes)
