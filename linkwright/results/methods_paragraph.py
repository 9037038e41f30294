"""A paragraph for the methods section of a paper, made from a job's summary. It holds no value from a row."""

from importlib.metadata import version
from typing import Any

from linkwright.candidates import BLOCKERS
from linkwright.core.scope import SOURCE_NAMES
from linkwright.core.wording import counted, in_prose, percent
from linkwright.methods import METHODS
from linkwright.results.log import choice_text, column_text, drawn_links

Summary = dict[str, Any]

_CUT_OFFS = {
    "you": "a threshold that the analyst set",
    "model": "the method's own threshold",
    "truth": "the threshold that did best against the known matches",
    "profit": "the threshold implied by the stated costs of errors",
    "costs": "the threshold of least expected cost",
    "error bounds": "the threshold implied by the stated bounds on errors",
}


def methods_paragraph(summary: Summary) -> str:
    """Say in the past tense what was linked, how, with what result, and how accuracy was measured."""
    parts = (_data, _comparisons, _model, _rules, _decision, _result, _accuracy)
    return " ".join(filter(None, (part(summary) for part in parts)))


def _data(summary: Summary) -> str:
    files = [f"{each['name']} ({counted(each['rows'], 'record')})" for each in summary["inputs"]]
    task = {
        "dedupe": f"deduplicated {files[0]}",
        "merge": f"linked {in_prose(files)}",
        "update": f"updated {files[0]} with {files[-1]}",
    }
    return f"We {task[summary['spec']['kind']]} using Linkwright {version('linkwright')}."


def _comparisons(summary: Summary) -> str:
    spec, counts = summary["spec"], summary["counts"]
    columns = ["{} ({})".format(*column_text(column, summary)) for column in spec["columns"]]
    pairs = f"All {counts['possible_pairs']:,} possible pairs were compared."
    if counts["comparisons"] < counts["possible_pairs"]:
        passes = [choice_text(BLOCKERS, each) for each in spec["blocking"] if each["name"] != "auto"]
        how = f"Blocking by {in_prose(passes)}" if passes else "Blocking on keys chosen from the data"
        pairs = f"{how} left {counts['comparisons']:,} of {counts['possible_pairs']:,} pairs to compare."
    return f"Records were compared on these fields: {'; '.join(columns)}. {pairs}"


def _model(summary: Summary) -> str:
    spec, learned = summary["spec"], summary["model"]
    method = spec["method"]
    if spec["model"]:
        title = METHODS[method["name"]].title
        return f"Pairs were scored by a model ({title}) that had been fitted earlier, without refitting."
    if method["name"] == "auto":
        labels = "and the clerical decisions" if spec["learn"] else "without labels"
        return (
            "Pairs were scored by a latent-class extension of the Fellegi-Sunter model with term-frequency "
            f"adjustments, fitted by expectation-maximisation to the data {labels}."
        )
    if method["name"] == "encoded":
        return (
            "Each record had been encoded as one keyed Bloom filter (Schnell, Bachteler and Reiher, 2011). "
            "The correlation of two filters gave their match odds, estimated without labels from the pairs "
            "in which a record had a clearly better partner."
        )
    if method["name"] == "bayesian":
        return (
            "The one-to-one matching was sampled from its posterior distribution by Gibbs sampling (Sadinle, "
            "2017), with Dirichlet priors on m and u and a uniform prior on the overlap. "
            f"After a burn-in of {learned['burn_in']:,} sweeps, match probabilities were counted over "
            f"{learned['sweeps']:,} more (split R-hat of the number of matches {learned['r_hat']:.2f}), "
            f"of which {method['parameters']['draws']:,} were kept as plausible linkages."
        )
    return f"Pairs were scored by this method: {choice_text(METHODS, method)}."


def _rules(summary: Summary) -> str:
    spec = summary["spec"]
    rules = [(word, spec[f"{word}_link"]) for word in ("always", "never")]
    return " ".join(f"Pairs that met this rule were {word} linked: {rule}." for word, rule in rules if rule)


def _decision(summary: Summary) -> str:
    level, decisions = summary["level"], summary["counts"]["decisions"]
    told = "No threshold was found from which pairs were worth linking."
    if level is not None:
        reaching = f"from a match probability of {level:.4g}"
        if not summary["probabilities"]:
            reaching = f"where at least {percent(level)} of their fields agreed"
        told = f"Pairs were linked {reaching}, {_CUT_OFFS[summary['chosen_by']]}."
    if decisions:
        return f"{told} Clerical review gave {counted(decisions, 'decision')}, which overruled the scores."
    return f"{told} There was no clerical review."


def _result(summary: Summary) -> str:
    counts, files = summary["counts"], summary["inputs"]
    outcome = f"leaving {counted(counts['entities'], 'distinct record')}"
    if len(files) > 1:
        rates = []
        for letter, file in zip(SOURCE_NAMES, files, strict=False):
            matched = 1 - counts[f"unmatched_{letter}"] / file["rows"]
            rates.append(f"{percent(matched)} of {file['name']}")
        outcome = f"covering {in_prose(rates)}"
    told = f"This gave {counted(counts['links'], 'link')}, {outcome}."
    if drawn := drawn_links(summary):
        told += (
            f" The linkages sampled from the posterior had a median of {drawn['median']:,} links, and 95% of "
            f"them had from {drawn['low']:,} to {drawn['high']:,}. That spread is conditional on the model, "
            "and is not an interval for the number of true matches."
        )
    return told


def _accuracy(summary: Summary) -> str:
    told = []
    if measured := summary["accuracy"]:
        found = measured["links"]
        known = [name for name in ("precision", "recall") if found[name] is not None]
        if figures := [f"{name} was {percent(found[name])}" for name in known]:
            told.append(f"Against a set of known matches, {in_prose(figures)}.")
    if (checked := summary["checked"]) and (precision := checked["precision"]):
        told.append(
            f"In a stratified random sample of {counted(checked['answered'], 'pair')} that were checked "
            f"clerically, precision before review was estimated at {percent(precision['value'])} (95% "
            f"confidence interval {percent(precision['low'])} to {percent(precision['high'])})."
        )
    return " ".join(told) or "Linkage accuracy was not measured."
