"""The deterministic method: a pair is a link if it meets any of the user's rules."""

from dataclasses import replace

from linkwright.candidates.union import candidate_pairs
from linkwright.compare.by_metric import DIFFERS, NOT_COMPARED
from linkwright.core.pairs import Pairs
from linkwright.declarations import Parameter
from linkwright.methods.classic.patterns import outcomes_of
from linkwright.methods.classic.steps import Compared, Judged, classic
from linkwright.progress import Progress
from linkwright.rules.conditions import RULES_HELP, Rules
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

_FORGIVING_FROM = 4  # Columns. With fewer, the others say too little for one to be let differ.


def _rules(inputs: Inputs, spec: Spec) -> Rules:
    return Rules.read(inputs, spec, str(spec.method.parameters["rules"] or ""))


def _check(inputs: Inputs, spec: Spec) -> None:
    _rules(inputs, spec)


def _candidates(inputs: Inputs, spec: Spec, progress: Progress) -> Pairs:
    rules = _rules(inputs, spec)
    return (
        replace(rules, progress=progress).candidates()
        if rules.each and not spec.blocking
        else candidate_pairs(inputs, spec, progress)
    )


def _judge(job: Compared) -> Judged:
    if (rules := _rules(job.inputs, job.spec)).each:
        met = rules.met(job.pairs)
    else:
        outcomes, columns = outcomes_of(job.codes), len(job.spec.columns)
        differing, missing = ((outcomes == each).sum(axis=1) for each in (DIFFERS, NOT_COMPARED))
        failing = differing + missing * (job.spec.missing == "disagree")
        met = (failing <= (columns >= _FORGIVING_FROM)) & (differing + missing < columns / 2)
    return Judged(met.astype(float), calibrated=False)


RULES = classic(
    _judge,
    name="rules",
    title="Rules",
    help="Links the pairs that meet a rule of yours, such as the same birth date and a similar surname.",
    graded=False,
    candidates=_candidates,
    check=_check,
    parameters=(Parameter("rules", str, None, f"{RULES_HELP} Empty: all columns but one are similar."),),
)
