"""How much is read. Anything larger is refused before it fills the memory."""

from satcausal.core.errors import InputError
from satcausal.core.memory import check_memory

MAX_BYTES = 2_000_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 250_000_000
MAX_STUDIES = 1_000
MAX_LEVELS = 100


def check_shape(place: str, rows: int, columns: int) -> None:
    """For a table whose cells are about to be made into numbers."""
    check_size(place, rows, columns)
    check_room(place, 8 * rows * columns)


def check_room(place: str, size: int) -> None:
    check_memory(f"{place}: reading it", size, "Keep fewer rows or columns.")


def check_size(place: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{place}: {columns:,} columns is past the limit of {MAX_COLUMNS:,}. "
            "Keep the variables of interest, with a column for each variable and a row for each case."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(f"{place}: the table is past the limit of {MAX_CELLS:,} cells. Keep fewer rows or columns.")


def check_bytes(place: str, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{place}: the file is past the limit of {MAX_BYTES:,} bytes. Keep fewer rows or columns.")


def check_studies(place: str, count: int) -> None:
    if count > MAX_STUDIES:
        raise InputError(f"{place}: {count:,} studies is past the limit of {MAX_STUDIES:,}. Give fewer.")
