"""Writing a file so that a failure or a kill leaves the old one whole."""

import os
from pathlib import Path

from satcausal.core.errors import InputError


def check_folder(path: str | os.PathLike[str]) -> None:
    if not Path(path).parent.is_dir():
        raise InputError(f"{path}: the folder does not exist. Create it, or choose another.")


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
