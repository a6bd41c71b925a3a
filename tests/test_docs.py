"""The manual is true: its examples run, its links lead somewhere, and it names every setting and command."""

import os
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import pytest
import typer.main

import gistrank
from gistrank.cli.app import app
from gistrank.settings import Section

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EXAMPLE = re.compile(r"^```(python|bash)\n(.*?)^```", re.MULTILINE | re.DOTALL)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize("page", [p for p in PAGES if EXAMPLE.search(text_of(p))], ids=lambda page: page.name)
def test_examples_run(page, tmp_path):
    """Shell blocks run first, as one script; then Python blocks, as another."""
    blocks = EXAMPLE.findall(text_of(page))
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, command in [
        ("bash", ["bash", "-euo", "pipefail", "-c"]),
        ("python", [sys.executable, "-c"]),
    ]:
        script = "\n".join(code for kind, code in blocks if kind == language)
        done = subprocess.run(
            [*command, script], cwd=tmp_path, env=env, capture_output=True, text=True, input=""
        )
        assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_every_setting_is_documented():
    for module in pkgutil.walk_packages(gistrank.__path__, "gistrank."):
        if module.name.endswith(".settings"):
            import_module(module.name)
    names = {
        f"GISTRANK_{name.upper()}" for section in Section.__subclasses__() for name in section.model_fields
    }
    assert names - set(re.findall(r"GISTRANK_\w+", "".join(map(text_of, PAGES)))) == set()


def test_every_command_is_documented():
    manual = text_of(ROOT / "docs/cli.md")
    assert [name for name in typer.main.get_command(app).commands if f"`{name}" not in manual] == []
