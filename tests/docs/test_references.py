"""What the manual points to exists, and what a user can set is in the manual."""

import re

import click
import pytest

import linkwright
from linkwright.candidates import BLOCKERS
from linkwright.lists import KeptList
from linkwright.models.mixture.latent_classes import LATENT_CLASSES
from linkwright.schema import choosable_types
from linkwright.spec import Spec
from recordlinkage_site.cli import main
from tests.docs.manual import INDEX, PAGES, ROOT, TOP_PAGES, each_page, prose, read

_PACKAGES = [
    "linkwright",
    "core",
    "datasets",
    "jobs",
    "lists",
    "privacy",
    "databases",
    "worker",
    "recordlinkage_site",
]
_FOLDERS = "|".join([*_PACKAGES, "tests", "benchmarks", "static", "templates", "docs", r"\.ci"])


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


def test_the_readme_leads_through_the_index_to_every_page():
    readme, *beside_it = TOP_PAGES
    assert {page.resolve() for page in (INDEX, *beside_it)} <= {path for path, _ in links(readme)}
    manual = {page.resolve() for page in PAGES if page not in (*TOP_PAGES, INDEX)}
    assert manual - {path for path, _ in links(INDEX)} == set()


def test_every_picture_is_shown():
    assert set((ROOT / "docs/pictures").resolve().glob("*")) <= {path for p in PAGES for path, _ in links(p)}


def described(command):
    """Where the manual lists a command's options."""
    if command in main.commands:
        return re.search(
            rf"^\| (`[^|]*)?`linkwright {command}\b.*", read("operating/deployment.md"), re.MULTILINE
        )[0]
    section = read("reference/command-line.md").split(f"\n## {command}\n")[1].split("\n## ")[0]
    if command == "link":  # The metrics' and models' parameters are options too, and have their own pages.
        parameters = re.findall(r"`(\w+)`", read("reference/metrics.md") + read("reference/models.md"))
        section += " ".join(f"`--{each.replace('_', '-')}`" for each in parameters)
    return section


@pytest.mark.parametrize("command", main.list_commands(None))
def test_every_command_and_option_is_documented(command):
    text = described(command)
    found = main.get_command(None, command)
    inner = getattr(found, "commands", {})
    assert [name for name in inner if f"`{name} " not in text] == []
    options = [
        each for own in (found, *inner.values()) for each in own.params if isinstance(each, click.Option)
    ]
    # A later file's option, such as --id-c, is described as a twin of the second file's.
    flags = {re.sub(r"(?<=\w)-[c-z]$", "-b", flag) for each in options for flag in each.opts}
    assert [flag for flag in flags if not re.search(rf"[`[]{flag}[]` ]", text)] == []


def test_every_method_of_a_list_is_documented():
    methods = [name for name in dir(KeptList) if name[0] != "_"]
    assert [name for name in methods if not re.search(rf"`{name}[(`]", read("reference/lists.md"))] == []


def test_every_setting_and_method_of_the_python_api_is_documented():
    methods = [name for name in dir(linkwright.Linkage) if name[0] != "_"]
    names = [*(Spec.model_fields.keys() - {"version", "id_a"}), *methods]
    assert [name for name in names if not re.search(rf"`\.?{name}\b", read("reference/python.md"))] == []


@pytest.mark.parametrize("blocker", [each for each in BLOCKERS if each.advanced], ids=lambda each: each.name)
def test_every_blocker_is_documented_with_its_parameters(blocker):
    (row,) = re.findall(rf"^\| `{blocker.name}` \|.*", read("reference/blocking.md"), re.MULTILINE)
    for parameter in blocker.parameters:
        default = "" if parameter.default is None else f"{parameter.default:g}"
        assert f"`{parameter.name}` ({default}" in row


def test_every_column_type_and_latent_class_is_documented():
    stages, model = read("explanation/how-it-works.md"), read("explanation/the-model.md")
    assert [kind.name for kind in choosable_types() if f"`{kind.name}`" not in stages] == []
    assert [each.name for each in LATENT_CLASSES if f"`{each.name}`" not in model] == []


def test_every_environment_variable_is_documented():
    sources = [path for package in _PACKAGES for path in (ROOT / package).rglob("*.py")]
    used = {name for path in sources for name in re.findall(r"LINKWRIGHT_\w+", path.read_text("utf-8"))}
    assert used == {name for page in PAGES for name in re.findall(r"LINKWRIGHT_\w+", read(page))}
