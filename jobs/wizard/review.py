"""A job's settings in words, and how much work they mean."""

from dataclasses import dataclass

from core.figures import number
from jobs.forms.fields import DEFAULT_METHOD
from jobs.forms.rules import RULES
from jobs.services.setup import Setup
from jobs.wizard.inputs import KINDS
from jobs.wizard.method import MISSING
from jobs.wizard.rules import GROUPINGS
from linkwright.candidates import BLOCKERS
from linkwright.core.scope import SOURCE_NAMES
from linkwright.core.wording import counted
from linkwright.metrics import METRICS
from linkwright.spec import Column

_NO_RULES = "None. You can trust an identifier, or say which rows can never be the same."
_NO_VOCABULARY = "None. You can give synonyms, noise words and stand-ins."


@dataclass(frozen=True)
class Fact:
    label: str
    step: str  # Where it is changed.
    text: str = ""
    chips: tuple[str, ...] = ()


def facts(setup: Setup, resolved: tuple[Column, ...]) -> list[Fact]:
    """`resolved` are the columns with what the spec left open filled in, where that is known."""
    spec, method = setup.spec, setup.method
    found = [Fact("Task", "start", KINDS[str(spec.kind)][0])]
    found += [_source(setup, source) for source in range(len(setup.sources))]
    found.append(Fact("Method", "method", f"{method.title}. {method.help}"))
    found += _extras(setup)
    # The default method's settings are nothing that a newcomer should have to read.
    settings = method.described(spec.method, defaults=method.name != DEFAULT_METHOD)
    parameters = [] if settings == method.title else [settings]
    if setup.uses_metrics:
        parameters.append(METRICS[spec.metric.name].described(spec.metric))
        parameters.append(f"For an empty cell, {MISSING[spec.missing].lower()}")
    level = "The cut-off is chosen for you" if spec.level is None else f"Link from {number(spec.level)}"
    parameters.append(level)
    if (spec.reward, spec.penalty) != (1, 1):
        reward, penalty = number(spec.reward), number(spec.penalty)
        parameters.append(f"A right link earns {reward} and a wrong one costs {penalty}")
    found.append(Fact("Parameters", "parameters", ". ".join(parameters) + "."))
    columns = tuple(_column_text(column, len(setup.sources)) for column in resolved or spec.columns)
    found.append(Fact("Columns", "columns", "" if columns else "Chosen by the method", columns))
    truth = setup.truth.name if setup.truth else spec.truth_column and f"The column {spec.truth_column}"
    no_truth = "None. If you know the right answers, add them to measure accuracy."
    return [*found, Fact("Known matches", "truth", truth or no_truth)]


def _extras(setup: Setup) -> list[Fact]:
    """Rules and the vocabulary, and those of the other steps behind "More methods" that are in use."""
    spec = setup.spec
    passes = tuple(BLOCKERS[choice.name].described(choice) for choice in spec.blocking)
    rules = [f"{label}: {getattr(spec, name)}" for name, label in RULES.items() if getattr(spec, name)]
    if spec.grouping != "average":
        rules.append(f"Groups {GROUPINGS[spec.grouping][0].lower()}")
    entries = len(spec.vocabulary)
    found = [
        Fact("Saved model", "model", "Scores as an earlier job learned to." if spec.model else ""),
        Fact("Pairs", "pairs", chips=passes),
        Fact("Rules", "rules", "" if rules else _NO_RULES, tuple(rules)),
        Fact("Vocabulary", "vocabulary", counted(entries, "entry,entries") if entries else _NO_VOCABULARY),
    ]
    return [fact for fact in found if fact.text or fact.chips]


def _source(setup: Setup, source: int) -> Fact:
    dataset, letter, spec = setup.sources[source], SOURCE_NAMES[source], setup.spec
    text = f"{dataset.name}: {counted(dataset.rows, 'row')}"
    if id_column := spec.id_of(source):
        text += f", known by {id_column}"
    if spec.is_unique(source):
        text += ", with no duplicates"
    elif spec.has_duplicates_in(source):
        text += ", with duplicates"
    return Fact(f"Dataset {letter.upper()}", letter, text)


def _column_text(column: Column, sources: int) -> str:
    layouts = dict.fromkeys(column.names_in(source) for source in range(sources))
    text = " ↔ ".join(" + ".join(names) for names in layouts if names)
    return f"{text}: {METRICS[column.metric.name].described(column.metric)}" if column.metric else text
