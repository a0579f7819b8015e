"""The command line: its table of commands, and how it ends."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence

from cyclopts import App, CycloptsError

from satcausal import __version__
from satcausal.core.errors import InputError
from satcausal.core.memory import within_memory

COMMANDS = {
    "integrate": ("integrate", "Join several studies into one summary graph."),
    "check": ("studies", "Look the studies over before a run."),
    "effect": ("effect", "Estimate by how much one variable changes another."),
    "explain": ("results", "Say why a claim of a saved result holds."),
    "conflicts": ("results", "Say where the studies clash, and why."),
    "stability": ("studies", "See which claims survive resampling and leaving a study out."),
    "suggest": ("results", "Rank the studies that could be run next."),
    "predict": ("studies", "Predict dependences between variables never measured together."),
    "invariant": ("studies", "Find causes of one variable from what stays the same between studies."),
    "summarise": ("studies", "Write a summary that a site can share in place of its rows."),
    "export": ("results", "Write a saved result in other formats."),
    "learn": ("learners", "Learn a graph from one data set."),
    "blanket": ("learners", "Find the Markov blanket of one variable."),
    "stream": ("stream", "Follow a stream whose structure changes."),
    "simulate": ("simulation", "Write simulated studies with their truth."),
    "compare": ("simulation", "Score a result against a graph."),
    "batch": ("simulation", "Run a grid of methods, settings and cases."),
}
"""Each is the function of that name, with its module, which is loaded on use."""
YOUNG_OBJECTS = 100_000
"""Between two collections of garbage. At Python's 700, the libraries are searched again and again as they load."""


def parser() -> App:
    app = App(name="satcausal", help="Causal discovery across studies.", version=__version__)
    for name, (module, purpose) in COMMANDS.items():
        app.command(f"satcausal.cli.{module}:{name}", name=name, help=purpose)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)  # nor is there any use in searching them as the process ends
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name that the terminal cannot show must not end the run
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        command, bound, _ = parser().parse_args(arguments, exit_on_error=False, print_error=False)
        with within_memory():
            command(*bound.args, **bound.kwargs)
        sys.stdout.flush()
    except (InputError, CycloptsError) as error:
        print(f"satcausal: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader has left, as `head` does; keep Python from complaining as it closes the stream.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
