"""One run of the `stream` command: events out as rows come in, and the state kept safe however it ends."""

import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from satcausal.cli.common import check_outputs, deliver
from satcausal.cli.inputs import refuse_overwriting
from satcausal.core.errors import InputError
from satcausal.core.escaping import plain_text
from satcausal.core.saving import write_whole
from satcausal.online.chunks import Chunk
from satcausal.online.feed import Feed
from satcausal.online.layout import Layout
from satcausal.online.stream import OnlineLearner, stream_settings
from satcausal.online.tracker import is_news
from satcausal.records.changes import Event, Relearned, Skipped
from satcausal.views.changes import event_text, json_line
from satcausal.views.timeline import check_timeline

SAVE_SECONDS = 10
ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Source:
    path: Path | None
    columns: Sequence[str] | None
    drop: Sequence[str]
    date: str | None
    decimal: str | None


@dataclass(frozen=True)
class Files:
    outputs: list[Path]
    timeline: Path | None
    state: Path | None

    @property
    def graphs(self) -> list[Path]:
        return [path for path in self.outputs if path.suffix.lower() != ".jsonl"]

    def check(self, inputs: list[Path]) -> None:
        written = [*self.outputs, *filter(None, [self.timeline, self.state])]
        check_outputs(self.graphs)
        refuse_overwriting(written, inputs)
        if self.timeline:
            check_timeline(self.timeline)
        for path in written:
            if not path.parent.is_dir() or path.is_dir():
                raise InputError(f"{path}: cannot be written. Give the name of a file in a folder that exists.")
            if sum(other.resolve() == path.resolve() for other in written) > 1:
                raise InputError(f"{path}: this file would be written twice. Give each output its own name.")


@dataclass
class Session:
    source: Source
    files: Files
    options: dict[str, Any]
    as_json: bool

    def run(self) -> None:
        source, state = self.source, self.files.state
        self.files.check([path for path in (source.path, self.options.get("knowledge")) if path])
        if source.path is None and sys.stdin.isatty():
            raise InputError("There are no rows. Give a table, or pipe one in.")
        resumed = self._resumed(state) if state and state.exists() else None
        columns = resumed.names if resumed else source.columns
        with ExitStack() as stack:
            feed = Feed(source.path, stack, eager=bool(columns))
            layout = Layout(feed, columns, source.drop, source.date, source.decimal)
            learner = resumed or OnlineLearner(layout.names, **self.options)
            try:
                self._follow(learner, feed, layout)
            except KeyboardInterrupt:  # the usual end of an endless stream
                if learner.state.used:
                    self._finish(learner)
                raise
        if not learner.state.used:
            raise InputError(f"{feed.place}: no row could be used. Give rows with a number in each chosen column.")
        self._finish(learner)

    def _resumed(self, path: Path) -> OnlineLearner:
        learner = OnlineLearner.load(path)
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

    def _follow(self, learner: OnlineLearner, feed: Feed, layout: Layout) -> None:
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
                        self._show(events)
                        if self.files.state and time.monotonic() >= due:
                            learner.save(self.files.state)
                            due = time.monotonic() + SAVE_SECONDS
        finally:
            if self.files.state and whole and learner.state.used:
                learner.save(self.files.state)

    def _chunks(self, feed: Feed, layout: Layout) -> Iterator[Chunk]:
        for rows in feed.batches:
            chunk = layout.chunk(rows)
            while layout.notes:
                print(plain_text(f"Note: {layout.notes.pop(0)}"), file=sys.stderr)
            yield from (chunk.part(start, start + ROWS_AT_ONCE) for start in range(0, len(chunk), ROWS_AT_ONCE))

    def _show(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Skipped):
                print(event_text(event), file=sys.stderr)
            if self.as_json or not isinstance(event, Skipped):
                print(json_line(event) if self.as_json else event_text(event), flush=True)

    def _finish(self, learner: OnlineLearner) -> None:
        shown, result = learner.changes, learner.result()
        if shown and is_news(shown[-1], learner.changes[-1]):
            self._show(learner.changes[-1:])
        for path in set(self.files.outputs) - set(self.files.graphs):
            write_whole(path, "".join(f"{json_line(change)}\n" for change in learner.changes))
        if self.files.timeline:
            learner.save_timeline(self.files.timeline)
        if not self.as_json:
            print(f"Rows: {learner.rows:,}. Skipped: {learner.skipped:,}. Changes: {len(learner.changes):,}.\n")
            deliver(result, self.files.graphs)
            return
        for path in self.files.graphs:
            result.save(path)
        for note in result.notes:
            print(plain_text(f"Note: {note}"), file=sys.stderr)
        record = result.record
        edges = [(edge.a, edge.marks, edge.b) for edge in record.edges if edge.status == "present"]
        size = record.studies[0].rows or 0
        self._show([Relearned(learner.rows, learner.state.label, edges, size, record.tests, record.complete)])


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
