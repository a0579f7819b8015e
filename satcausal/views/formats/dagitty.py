"""The graph language of dagitty (Textor et al., International Journal of Epidemiology 45, 2016)."""

import re
from itertools import product

from satcausal.core.errors import InputError
from satcausal.core.escaping import plain_text
from satcausal.graphs.mixed_graph import EDGE_KINDS
from satcausal.records.record import GraphKind, Record
from satcausal.views.edge_filter import forward, has_statuses
from satcausal.views.formats.foreign import (
    SUMMARY_TAG,
    ForeignGraph,
    refuse_summary,
    renamed,
    renaming_losses,
    single_graph_losses,
)

_MARKS = {
    "<->": "<->", "@->": "o->", "<-@": "<-o", "@-@": "o-o", "@--": "o--", "--@": "--o",
    "->": "-->", "<-": "<--", "--": "---",
}  # fmt: skip
_SYMBOLS = {marks: symbol for symbol, marks in _MARKS.items()}
_KINDS: dict[str, GraphKind | None] = {
    "dag": "dag",
    "pdag": "cpdag",
    "mag": "pag",
    "pag": "pag",
    "graph": None,
    "digraph": None,
}
_NAME = r'"(?:\\"|[^"])*"|-?[\w.]+'
_TOKEN = re.compile("|".join([*_MARKS, _NAME, r"[^\s;]"]))


def write(record: Record) -> str:
    names = {name: '"' + spelling.replace('"', '\\"') + '"' for name, spelling in _names(record).items()}
    hidden = set(record.hidden)
    lines = [f"{SUMMARY_TAG}=1"] if has_statuses(record) else []
    lines += [names[name] + (" [latent]" if name in hidden else "") for name in record.variables]
    for edge in map(forward, record.edges):
        status = "" if edge.status == "present" else f" [status={edge.status}]"
        lines.append(f"{names[edge.a]} {_SYMBOLS[edge.marks]} {names[edge.b]}{status}")
    return "\n".join([{"dag": "dag {", "cpdag": "pdag {"}.get(record.graph, "pag {"), *lines, "}\n"])


def losses(record: Record) -> list[str]:
    return single_graph_losses(record) + renaming_losses(_names(record))


def read(text: str) -> ForeignGraph:
    return _Parser(text).graph


def _names(record: Record) -> dict[str, str]:
    # The grammar has no escape for a backslash, and reserves two words even in quotes.
    return renamed(
        record.variables, lambda name: f"{name}_" if name in ("graph", "node") else plain_text(name).replace("\\", "/")
    )


class _Parser:
    """Graphviz cannot read this dialect of DOT: it has further edge symbols and attributes without a value."""

    def __init__(self, text: str) -> None:
        self._text, self._tokens, self._at = text, list(_TOKEN.finditer(text)), 0
        self.graph = ForeignGraph()
        if any(token[0] in _MARKS for token in self._tokens) and self._next().lower() not in ("strict", *_KINDS):
            self._bare()
            return
        self._accept("strict")
        if self._next().lower() not in _KINDS:
            raise self._expected("dag, pdag, mag or pag")
        self.graph.kind = _KINDS[self._next().lower()]
        self._at += 1
        if self._next() != "{":
            self._name()
        self._block()
        if self._next():
            raise self._expected("the end of the file")

    def _bare(self) -> None:
        """Statements with no braces round them, which dagitty takes for a DAG."""
        while self._next():
            self._statement()
        self.graph.kind = "dag" if all(marks in EDGE_KINDS for _, marks, _ in self.graph.edges) else None

    def _block(self) -> list[str]:
        if not self._accept("{"):
            raise self._expected("{")
        names = []
        while not self._accept("}"):
            names += self._statement()
        return names

    def _statement(self) -> list[str]:
        left = self._operand()
        if self._accept("="):
            refuse_summary(left == [SUMMARY_TAG])
            self._name()
            return []
        names, alone = list(left), True
        while marks := _MARKS.get(self._next()):
            self._at += 1
            right = self._operand()
            self.graph.edges += [(a, marks, b) for a, b in product(left, right)]
            names, left, alone = names + right, right, False
        attributes = self._attributes()
        if names == ["graph"]:
            return []
        if alone and attributes & {"latent", "l", "unobserved", "u"}:
            self.graph.hidden += names
        if alone and attributes & {"selected", "s"}:
            self.graph.selected += names
        self.graph.variables += names
        return names

    def _operand(self) -> list[str]:
        return self._block() if self._next() == "{" else [self._name()]

    def _attributes(self) -> set[str]:
        keys = set()
        if self._accept("["):
            while not self._accept("]"):
                keys.add(self._name())
                if self._accept("="):
                    self._name()
                self._accept(",")
        return keys

    def _name(self) -> str:
        if not re.fullmatch(_NAME, token := self._next()):
            raise self._expected("a name or a closing bracket")
        self._at += 1
        return token[1:-1].replace('\\"', '"') if token[0] == '"' else token

    def _next(self) -> str:
        return self._tokens[self._at][0] if self._at < len(self._tokens) else ""

    def _accept(self, token: str) -> bool:
        self._at += (found := self._next() == token)
        return found

    def _expected(self, what: str) -> InputError:
        line = self._text.count("\n", 0, self._tokens[self._at].start() if self._next() else None) + 1
        found = repr(self._next()) if self._next() else "nothing"
        return InputError(
            f"line {line}: expected {what}, found {found}. Give dagitty's model code, as in dag {{ a -> b }}."
        )
