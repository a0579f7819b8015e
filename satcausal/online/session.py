"""Following a file or a pipe: events out as rows come in, and the state kept safe however it ends."""

import signal
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from satcausal.core.errors import InputError
from satcausal.online.chunks import Chunk
from satcausal.online.feed import Feed
from satcausal.online.layout import Layout
from satcausal.online.stream import Stream, stream_settings
from satcausal.records.changes import Event

SAVE_SECONDS = 10
"""The most work that a kill can lose."""
ROWS_AT_ONCE = 1024
"""Few enough that Ctrl-C, which waits for the step to end, is prompt."""
Followed = TypeVar("Followed", bound=Stream)


@dataclass(frozen=True)
class Source:
    path: Path | None
    columns: Sequence[str] | None
    drop: Sequence[str]
    date: str | None
    decimal: str | None


@dataclass
class Session(Generic[Followed]):
    """`show` gets the events, `note` what was guessed about the rows, and `finish` the learner at the end."""

    kind: type[Followed]
    source: Source
    state: Path | None
    options: dict[str, Any]
    show: Callable[[Sequence[Event]], None]
    note: Callable[[str], None]
    finish: Callable[[Followed], None]

    def run(self) -> None:
        source, state = self.source, self.state
        if source.path is None and sys.stdin.isatty():
            raise InputError("There are no rows. Give a table, or pipe one in.")
        resumed = self._resumed(state) if state and state.exists() else None
        columns = resumed.names if resumed else source.columns
        categorical = resumed.state.settings.categorical if resumed else self.options.get("categorical", ())
        with ExitStack() as stack:
            feed = Feed(source.path, stack, eager=bool(columns))
            layout = Layout(feed, columns, source.drop, source.date, source.decimal, categorical)
            learner = resumed or self.kind(layout.names, **self.options)
            try:
                self._follow(learner, feed, layout)
            except KeyboardInterrupt:  # the usual end of an endless stream
                if learner.state.used:
                    self.finish(learner)
                raise
        if not learner.state.used:
            raise InputError(f"{feed.place}: no row could be used. Give rows with a number in each chosen column.")
        self.finish(learner)

    def _resumed(self, path: Path) -> Followed:
        learner = self.kind.load(path)
        saved = learner.state.settings
        options = saved.model_dump(exclude={"variables"}) | self.options
        names = [name for name in self.source.columns or saved.variables if name not in self.source.drop]
        asked = stream_settings(names, options.pop("method"), options)
        for name, value in saved:
            if getattr(asked, name) != value:
                raise InputError(
                    f"{path}: this stream was started with another value of {name} ({value!r}). "
                    "Leave the option out, or give a new state file."
                )
        return learner

    def _follow(self, learner: Followed, feed: Feed, layout: Layout) -> None:
        bookmark, due = learner.state.bookmark, time.monotonic()
        whole = True
        try:
            with _stopping() as undisturbed:
                for chunk in bookmark.unread(self._chunks(feed, layout), feed.place):
                    with undisturbed():
                        whole = False
                        events = learner.update(chunk)
                        bookmark.advance(chunk)
                        whole = True
                        self.show(events)
                        if self.state and time.monotonic() >= due:
                            learner.save(self.state)
                            due = time.monotonic() + SAVE_SECONDS
        finally:
            if self.state and whole and learner.state.used:
                learner.save(self.state)

    def _chunks(self, feed: Feed, layout: Layout) -> Iterator[Chunk]:
        for rows in feed.batches:
            chunk = layout.chunk(rows)
            while layout.notes:
                self.note(layout.notes.pop(0))
            yield from (chunk.part(start, start + ROWS_AT_ONCE) for start in range(0, len(chunk), ROWS_AT_ONCE))


@contextmanager
def _stopping() -> Iterator[Any]:
    """Makes SIGTERM act as Ctrl-C, and gives a context in which the first of either waits for the step to end."""
    busy = waiting = False

    def stop(*_: object) -> None:
        nonlocal waiting
        if not busy or waiting:
            raise KeyboardInterrupt
        waiting = True

    @contextmanager
    def undisturbed() -> Iterator[None]:
        nonlocal busy
        busy = True
        yield
        busy = False
        if waiting:
            raise KeyboardInterrupt

    earlier = {kind: signal.signal(kind, stop) for kind in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield undisturbed
    finally:
        for kind, handler in earlier.items():
            signal.signal(kind, handler)
