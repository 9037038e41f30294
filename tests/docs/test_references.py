"""What the manual points to exists, and what a user can set is in the manual."""

import re

import click
import pytest

import linkwright
from linkwright.candidates import BLOCKERS
from linkwright.spec import Spec
from recordlinkage_site.cli import main
from tests.docs.manual import PAGES, ROOT, each_page, prose, read

_FOLDERS = "linkwright|datasets|jobs|worker|recordlinkage_site|tests|benchmarks|static|templates|docs|\\.ci"


def links(page):
    """The file and the heading of each link or picture within the project."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page))
    return [((page.parent / path).resolve() if path else page, heading) for path, heading in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_and_pictures_resolve(page):
    broken = [(path, to) for path, to in links(page) if not path.exists() or (to and to not in anchors(path))]
    assert broken == []


@each_page
def test_the_files_that_a_page_names_exist(page):
    named = re.findall(rf"`((?:{_FOLDERS})/[\w./-]*)", prose(page))
    assert [
        name for name in named if not any((ROOT / top / name).exists() for top in ("", "templates"))
    ] == []


def test_the_readme_leads_to_every_page_and_every_picture_is_shown():
    readme, *others = (page.resolve() for page in PAGES)
    assert set(others) <= {path for path, _ in links(readme)}
    assert set((ROOT / "docs/pictures").resolve().glob("*")) <= {path for p in PAGES for path, _ in links(p)}


def described(command):
    """Where the manual lists a command's options."""
    if command in main.commands:
        return re.search(rf"^\| (`[^|]*)?`linkwright {command}\b.*", read("deployment.md"), re.MULTILINE)[0]
    section = read("command-line.md").split(f"\n## {command}\n")[1].split("\n## ")[0]
    if command == "link":  # The metrics' and models' parameters are options too, and have their own pages.
        parameters = re.findall(r"`(\w+)`", read("metrics.md") + read("models.md"))
        section += " ".join(f"`--{each.replace('_', '-')}`" for each in parameters)
    return section


@pytest.mark.parametrize("command", main.list_commands(None))
def test_every_command_and_option_is_documented(command):
    text = described(command)
    options = [each for each in main.get_command(None, command).params if isinstance(each, click.Option)]
    # A later file's option, such as --id-c, is described as a twin of the second file's.
    flags = {re.sub(r"(?<=\w)-[c-z]$", "-b", flag) for each in options for flag in each.opts}
    assert [flag for flag in flags if not re.search(rf"[`[]{flag}[]` ]", text)] == []


def test_every_setting_and_method_of_the_python_api_is_documented():
    methods = [name for name in dir(linkwright.Linkage) if name[0] != "_"]
    names = [*(Spec.model_fields.keys() - {"version", "id_a"}), *methods]
    assert [name for name in names if not re.search(rf"`\.?{name}\b", read("python.md"))] == []


@pytest.mark.parametrize("blocker", [each for each in BLOCKERS if each.advanced], ids=lambda each: each.name)
def test_every_blocker_is_documented_with_its_parameters(blocker):
    (row,) = re.findall(rf"^\| `{blocker.name}` \|.*", read("blocking.md"), re.MULTILINE)
    for parameter in blocker.parameters:
        default = "" if parameter.default is None else f"{parameter.default:g}"
        assert f"`{parameter.name}` ({default}" in row


def test_every_environment_variable_is_documented():
    sources = [path for package in _FOLDERS.split("|")[:5] for path in (ROOT / package).rglob("*.py")]
    used = {name for path in sources for name in re.findall(r"LINKWRIGHT_\w+", path.read_text("utf-8"))}
    assert used == {name for page in PAGES for name in re.findall(r"LINKWRIGHT_\w+", read(page))}
