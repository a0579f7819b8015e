"""Lists and counts in words."""

from collections.abc import Sequence


def listed(names: Sequence[str], joiner: str = "and", most: int | None = None) -> str:
    """As in "a, b and c", or with `most`, "a, b and 7 more"."""
    if most is not None and len(names) > most + 1:
        names = [*names[:most], f"{len(names) - most:,} more"]
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}" if len(names) > 1 else "".join(names)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def few_of(names: Sequence[str]) -> str:
    return listed(names, most=5)
