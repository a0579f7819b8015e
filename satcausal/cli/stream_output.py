"""What the `stream` command prints and writes."""

import sys
from collections.abc import Sequence
from pathlib import Path

from satcausal.api.result import Result
from satcausal.api.stream import OnlineLearner
from satcausal.cli.common import deliver
from satcausal.core.errors import InputError
from satcausal.core.saving import check_output, check_place, write_whole
from satcausal.online.tracker import is_news
from satcausal.records.changes import Event, Relearned, Skipped
from satcausal.studies.inputs import inputs_of
from satcausal.views import timeline
from satcausal.views.changes import event_text, json_line


class StreamOutput:
    def __init__(self, outputs: list[Path], plot: Path | None, as_json: bool) -> None:
        self.logs = [path for path in outputs if path.suffix.lower() == ".jsonl"]
        self.graphs = [path for path in outputs if path not in self.logs]
        self.plot, self.as_json = plot, as_json

    def check(self, state: Path | None, *read: Path | None) -> None:
        inputs, written = inputs_of(None, *read), [*self.graphs, *self.logs, *filter(None, [self.plot, state])]
        for path in written:
            check_place(path, inputs)
            if sum(other.resolve() == path.resolve() for other in written) > 1:
                raise InputError(f"{path}: this file would be written twice. Give each output its own name.")
        for path in self.graphs:
            Result.check_output(path, inputs)
        if self.plot:
            check_output(self.plot, timeline.FORMATS, inputs)

    def show(self, events: Sequence[Event]) -> None:
        for event in events:
            if isinstance(event, Skipped):
                print(event_text(event), file=sys.stderr)
            if self.as_json or not isinstance(event, Skipped):
                print(json_line(event) if self.as_json else event_text(event), flush=True)

    def finish(self, learner: OnlineLearner) -> None:
        shown, result = learner.changes, learner.result()
        if shown and is_news(shown[-1], learner.changes[-1]):
            self.show(learner.changes[-1:])
        for path in self.logs:
            write_whole(path, "".join(f"{json_line(change)}\n" for change in learner.changes))
        if self.plot:
            learner.save_timeline(self.plot)
        record = result.record
        if self.as_json:
            edges = record.present_edges
            size = record.studies[0].rows or 0
            text = json_line(Relearned(learner.rows, learner.state.label, edges, size, record.tests, record.complete))
        else:
            text = (
                f"Rows: {learner.rows:,}. Skipped: {learner.skipped:,}. Changes: {len(learner.changes):,}.\n\n{result}"
            )
        deliver(result, self.graphs, result.notes, text)
