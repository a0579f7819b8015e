"""The manual: its examples run, its links lead somewhere, and it keeps up with the code."""

import re
import shlex
import shutil
import tomllib
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

import satcausal as sc
from satcausal.cli.app import COMMANDS, main, parser
from satcausal.learners.whole.methods import LEARNERS

ROOT = Path(__file__).resolve().parents[1]
README, DOCS = ROOT / "README.md", ROOT / "docs"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
TOO_SLOW = ("batch", "stability")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def text(page):
    return page.read_text(encoding="utf-8")


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(text(page))


def blocks(page):
    return [token for token in tokens(page) if token.type in ("fence", "code_block")]


def links(page):
    parts = (part for token in tokens(page) for part in token.children or ())
    return [urlsplit(unquote(target)) for part in parts if (target := part.attrGet("href") or part.attrGet("src"))]


def anchors(page):
    """As GitHub makes them."""
    titles = (title.content for opening, title in pairwise(tokens(page)) if opening.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def run_command(line):
    """A command on a file of the reader's own can only be parsed."""
    _, *arguments = shlex.split(line, comments=True)
    parser().parse_args(arguments, exit_on_error=False)
    command, source = arguments[:2]
    if source.startswith("examples/"):
        assert Path(source).exists(), line
    if command == "simulate" or (Path(source).exists() and command not in TOO_SLOW):
        main(arguments)


@each_page
def test_the_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    with patch.dict(LEARNERS):  # the architecture page adds one
        for block in blocks(page):
            if block.info == "python":
                # Padded, so that a traceback gives the line of the page.
                exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), namespace)
            elif block.info == "toml":
                tomllib.loads(block.content)
                if named := re.match(r"# (\w+\.toml)\n", block.content):
                    Path(named[1]).write_text(block.content, encoding="utf-8")
            elif block.info in ("sh", ""):
                for line in re.findall(r"^satcausal .*", block.content.replace("\\\n", ""), re.MULTILINE):
                    run_command(line)


@each_page
def test_links_lead_somewhere(page):
    broken = []
    for link in links(page):
        target = page.parent / link.path if link.path else page
        if not link.scheme and (not target.exists() or (link.fragment and link.fragment not in anchors(target))):
            broken.append(link.geturl())
    assert not broken


@each_page
def test_each_measured_table_is_filled(page):
    for name in re.findall(r"<!-- ([\w-]+) -->", text(page)):
        table = re.search(rf"<!-- {name} -->(.*?)<!-- /{name} -->", text(page), re.DOTALL)
        assert table and table[1].count("\n|") >= 3, name


def test_measured_tables_stand_under_results():
    assert [page.name for page in DOCS.glob("*.md") if "<!-- /" in text(page)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in DOCS.glob("*.md")} <= {link.path for link in links(README)}


def test_ci_ends_with_the_readmes_test_command():
    assert blocks(README)[1].content.strip() == text(ROOT / ".ci" / "run").splitlines()[-1]


def test_the_api_page_names_all_that_is_public():
    named = set(re.findall(r"`(\w+)", text(DOCS / "api.md")))
    assert {*sc.__all__, *COMMANDS, *(name for name in dir(sc.Result) if not name.startswith("_"))} <= named


def test_the_reference_has_all_that_is_public():
    listed = [resolve_name(path) for path in re.findall(r"^::: (.+)", text(DOCS / "reference.md"), re.MULTILINE)]
    assert set(listed) == {getattr(sc, name) for name in sc.__all__}


def test_the_architecture_page_has_the_layers_that_ci_checks():
    table = text(DOCS / "architecture.md").split("| Package |")[1].split("\n\n")[0]
    layers = [" | ".join(re.findall(r"`(\w+)`", row.split("|")[1])) for row in table.splitlines()[2:]]
    checked = tomllib.loads(text(ROOT / "pyproject.toml"))["tool"]["importlinter"]["contracts"][0]["layers"]
    assert layers == [layer.strip("()") for layer in checked]
