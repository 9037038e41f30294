"""The manual's commands and programs. Those of the REST API need a server, and run in `tests/api`."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from recordlinkage_site.cli import main
from tests.docs.manual import PAGES, ROOT, all_blocks, blocks, each_page, prose

ENGINE = ("link", "list", "profit", "mutate", "generate")
MIXED = ("data-quality.md", "geocoding.md", "without-names.md")  # Commands and Python use each other's files.


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def run(arguments):
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert done.exit_code == 0, f"{shlex.join(arguments)}\n{done.output}"


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if not page.name.startswith(("api", *MIXED)) and blocks(page, "sh")],
    ids=lambda p: p.name,
)
@pytest.mark.full
def test_the_engines_commands_run_in_order_and_the_others_exist(page):
    for words in commands(page):
        if Path(words[0]).name == "linkwright" and words[1] in ENGINE:
            run(words[1:])
        else:
            check_exists(words)


@pytest.mark.parametrize("name", MIXED)
def test_a_guides_commands_and_python_run_in_order(name):
    names = {}
    for language, code in all_blocks(f"guide/{name}"):
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                run(shlex.split(line)[1:])
    assert len(names["found"] if "found" in names else names["job"].links) > 0


@each_page
def test_the_commands_named_in_the_text_exist(page):
    for command in re.findall(r"`((?:linkwright|make|docker compose) [^`]+)`", prose(page)):
        check_exists(command.replace("[", "").replace("]", "").split())


def check_exists(words):
    """Whatever a command line names in this project: a command, option, target, service or script."""
    line = " ".join(words)
    for name, rest in re.findall(r"(?:^|[ /])linkwright ([a-z-]+)([^&|;]*)", line):
        command = main.get_command(None, name)
        if hasattr(command, "commands") and (inner := re.match(r" ([a-z]+)", rest)):
            command = command.commands.get(inner[1])
        assert command, line
        flags = {flag for option in command.params for flag in option.opts + option.secondary_opts}
        assert name == "manage" or set(re.findall(r" (--[\w-]+)", rest)) <= flags, line
    for target in re.findall(r"^make ([a-z-]+)", line):
        assert f"\n{target}:" in (ROOT / "Makefile").read_text(), line
    for service in re.findall(r"docker compose (?:exec|logs) (?:-\S+ )*(\w+)", line):
        assert f"\n  {service}:" in (ROOT / "docker-compose.yml").read_text(), line
    for script in re.findall(r"\bbenchmarks[/.](\w+)", line):
        assert any((ROOT / f"benchmarks/{script}{end}.py").exists() for end in ("", "/__main__")), line


@pytest.mark.parametrize(
    "command",
    [
        "linkwright start",
        "linkwright serve --prot 1",
        "make go",
        "docker compose logs site",
        "benchmarks/x.py",
    ],
)
def test_a_command_that_does_not_exist_is_noticed(command):
    with pytest.raises(AssertionError):
        check_exists(command.split())


def test_every_page_with_python_has_it_run():
    assert {page.name for page in PAGES if blocks(page, "python")} == {
        *MIXED,
        "api.md",
        "extending.md",
        "from-splink.md",
        "lists.md",
        "notebooks.md",
        "python.md",
        "studies.md",
        "teaching.md",
    }


def test_the_python_example_of_lists_runs():
    exec(*blocks("reference/lists.md", "python"), {})
    assert Path("exported/entities.csv").exists()


def test_the_python_example_of_teaching_runs():
    run(["generate", "1000", "--out", "people"])
    exec(*blocks("reference/teaching.md", "python"), names := {})
    assert names["job"].summary["counts"]["decisions"] > 1


def test_the_python_examples_run():
    run(re.search("`linkwright (generate .*?)`", prose("reference/python.md"))[1].split())
    names = {}
    for block in blocks("reference/python.md", "python"):
        exec(block, names)
    assert names["job"].summary["changes"]["matched"] > 0
