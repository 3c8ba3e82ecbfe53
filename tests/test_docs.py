"""The manual's links lead somewhere, and the commands, flags and files that it names exist."""

import importlib
import re
import subprocess

import pytest
import typer

from limner_plugin.cli import COMMANDS
from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```\w*\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCE.sub("", page.read_text())


def links(page):
    return [target for target in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in target]


def anchors(page):
    """The headings, spelled as GitHub spells them in an address."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code(page):
    """Each line of a code block, and each piece of inline code."""
    blocks = "".join(FENCE.findall(page.read_text())).replace("\\\n", " ")
    return blocks.splitlines() + [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


@pytest.fixture(scope="module")
def flags():
    """By command."""
    app = typer.Typer()
    for name in COMMANDS:
        app.command(name)(importlib.import_module(f"limner_plugin.cli.{name}").command)
    commands = typer.main.get_command(app).commands
    return {name: {"--help"}.union(*(param.opts for param in commands[name].params)) for name in COMMANDS}


@each_page
def test_links_and_anchors_resolve(page):
    broken = []
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


@each_page
def test_commands_and_their_flags_exist(page, flags):
    for line in code(page):
        if found := re.match(r"(?:\w+=\S+ )*limner ([a-z]+)(.*?)(?: -- | #|$)", line):
            name, arguments = found.groups()
            assert name in flags, line
            assert set(re.findall(r" (--[\w-]+)", arguments)) <= flags[name], line


@each_page
def test_the_files_that_are_named_exist(page):
    named = re.findall(r"(?<![\w/])(?:benchmarks|plugin|recipes|scripts|tests)/[\w./-]+", "\n".join(code(page)))
    assert [path for path in named if "NAME" not in path and not (ROOT / path).exists()] == []


def test_the_readme_lists_every_page():
    index = (ROOT / "README.md").read_text().partition("\n## Manual\n")[2]
    assert [page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in index] == []


def test_the_pages_that_the_code_cites_exist():
    search = ["git", "grep", "--only-matching", "-h", "-E", r"docs/[a-z-]+\.md", "--", ":!tests/compat"]
    cited = set(subprocess.run(search, cwd=ROOT, capture_output=True, text=True, check=True).stdout.split())
    assert [page for page in cited if not (ROOT / page).exists()] == []
