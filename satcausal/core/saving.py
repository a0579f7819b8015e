"""Saving an answer: the suffix picks the writer, no input is written over, and a failure leaves the old file whole."""

import hashlib
import json
import os
import warnings
import zlib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from satcausal.core.errors import InputError, first_fault, optional, unknown
from satcausal.core.escaping import plain_text
from satcausal.core.memory import within_memory

Inputs = frozenset[Path | str]
"""What an answer was made from: files by their whole paths and, where only a record tells, by their SHA-256."""


class FormatLoss(UserWarning):
    """The file that was written says less than the result, in a way that could mislead."""


class Format(NamedTuple):
    """`needs` names a package from an extra. `check` raises if this machine cannot write the format."""

    write: Callable[[Any], str | bytes]
    losses: Callable[[Any], list[str]] = lambda subject: []
    needs: str = ""
    check: Callable[[], object] = lambda: None


class Answer:
    """What a public function returns. A subclass lists its `formats` by suffix, whose writers are given `_saved`."""

    formats: ClassVar[Mapping[str, Format]]
    inputs: Inputs = frozenset()

    @classmethod
    def check_output(cls, path: str | os.PathLike[str], inputs: Inputs) -> Format:
        return check_output(path, cls.formats, inputs)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the format that the suffix names, among `formats`. A file that this was made from is refused.

        A format that cannot hold all that the answer says gives a `FormatLoss` warning.
        """
        chosen = self.check_output(path, self.inputs)
        with within_memory():
            write_whole(path, chosen.write(self._saved))
        if lost := chosen.losses(self._saved):
            warnings.warn(plain_text(f"{path}: {' '.join(lost)}"), FormatLoss, stacklevel=2)

    @property
    def _saved(self) -> Any:
        return self


def suffix_of(path: str | os.PathLike[str], known: Iterable[str]) -> str:
    """The longest known suffix, such as ".amat.csv", or else the last one."""
    name = Path(path).name.lower()
    # One without a dot, such as "tests.csv", must be the name's last words.
    fitting = (end for end in known if name.endswith(end) and (end[:1] in "." or not name[: -len(end)][-1:].isalpha()))
    return max(fitting, key=len, default=Path(name).suffix)


def check_output(path: str | os.PathLike[str], formats: Mapping[str, Format], inputs: Inputs) -> Format:
    """The file's format. Called before a long run too, to refuse what could not be written after it."""
    check_place(path, inputs)
    if (suffix := suffix_of(path, formats)) not in formats:
        raise unknown("suffix", suffix, formats, str(path))
    if formats[suffix].needs:
        optional(formats[suffix].needs, f"{path}: this format")
    try:
        formats[suffix].check()
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return formats[suffix]


def check_place(path: str | os.PathLike[str], inputs: Inputs) -> None:
    target = Path(path)
    if not target.parent.is_dir():
        raise InputError(f"{path}: the folder does not exist. Create it, or choose another.")
    if not os.access(target.resolve().parent, os.W_OK):
        raise InputError(f"{path}: its folder cannot be written to. Choose another.")
    if target.is_dir():
        raise InputError(f"{path}: this is a folder. Give the name of a file.")
    if target.is_file() and _is_among(target, inputs):
        raise InputError(f"{path}: this is also an input, and would be overwritten. Choose another name.")


def _is_among(file: Path, inputs: Inputs) -> bool:
    if any(isinstance(source, Path) and source.is_file() and file.samefile(source) for source in inputs):
        return True
    if not any(isinstance(source, str) for source in inputs) or not os.access(file, os.R_OK):
        return False
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest() in inputs


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    target = Path(path).resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another place.") from error
    finally:
        if draft.exists():
            draft.unlink()


def json_by_lines(stored: Mapping[str, Any], default: Any = None) -> str:
    """A line for each key, and for each entry of a list that is not of names, so that files can be compared."""
    dumped = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=default).encode

    def entry(value: Any) -> str:
        listed = isinstance(value, list) and value and not isinstance(value[0], str)
        return "[\n  " + ",\n  ".join(map(dumped, value)) + "]" if listed else dumped(value)

    return "{" + ",\n ".join(f'"{key}": {entry(value)}' for key, value in stored.items()) + "}\n"


def read_stored(path: str | os.PathLike[str], kind: str, newest: int, shape: Any, remedy: str, hook: Any = None) -> Any:
    """A JSON file that says it is of this `kind`, as a `shape`. `hook` unpacks its objects, as in `json.loads`."""
    if (stored := read_json(path, f"saved {kind}", newest, remedy, hook)).get("kind") != kind:
        raise InputError(f"{path}: not a saved {kind}. {remedy}")
    return shaped(stored, shape, f"{path}: damaged", remedy)


def read_json(path: str | os.PathLike[str], what: str, newest: int, remedy: str, hook: Any = None) -> dict[str, Any]:
    try:
        stored = json.loads(Path(path).read_bytes(), object_hook=hook)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror or error}). {remedy}") from error
    except (ValueError, TypeError, EOFError, RecursionError, zlib.error) as error:
        raise InputError(f"{path}: cannot be read as JSON ({error}). {remedy}") from error
    if not isinstance(stored, dict) or not isinstance(stored.get("format"), int):
        raise InputError(f"{path}: not a {what}. {remedy}")
    if stored["format"] > newest:
        raise InputError(f"{path}: format {stored['format']} is from a later release. Upgrade satcausal.")
    return stored


def shaped(stored: Mapping[str, Any], shape: Any, complaint: str, remedy: str) -> Any:
    from pydantic import ConfigDict, TypeAdapter, ValidationError  # slow to import, and only loading needs it

    try:
        return TypeAdapter(list[shape], config=ConfigDict(arbitrary_types_allowed=True)).validate_python([stored])[0]
    except ValidationError as error:
        place, fault = first_fault(error, 1)
        raise InputError(f"{complaint} at {place} ({fault}). {remedy}") from error
