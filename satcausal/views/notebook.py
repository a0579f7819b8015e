"""A result as a notebook shows it. It has no script, so it survives in a notebook that is shared or not trusted."""

import base64
import html

from satcausal.core.errors import InputError
from satcausal.records.record import Record
from satcausal.views.drawing import picture
from satcausal.views.formats.dot import drawable
from satcausal.views.text import note_lines, summary

MOST_EDGES = 300
"""More cannot be told apart at the width of a cell."""


def notebook_html(record: Record) -> str:
    text = "\n".join([summary(record), *note_lines(record.notes)])
    # The classes keep MathJax from reading the dollar signs of names as formulas.
    style = 'class="tex2jax_ignore mathjax_ignore" style="max-height:32em;overflow:auto"'
    return f"<div>{_graph(record)}<pre {style}>{html.escape(text)}</pre></div>"


def _graph(record: Record) -> str:
    if max(len(drawable(record)), len(record.variables)) > MOST_EDGES:
        return "<p>Too large to draw here: use <code>filter(around=...)</code>, or save it as .html.</p>"
    try:
        source = base64.b64encode(picture(record, "svg")).decode()
    except InputError as error:
        return f"<p>{html.escape(str(error))}</p>"
    # As an image, so that the identifiers of several graphs on one page cannot clash.
    return f'<img alt="The graph" style="max-width:100%" src="data:image/svg+xml;base64,{source}">'
