"""The order of the wizard's steps. The review page follows the last."""

from jobs.services.setup import Setup
from jobs.wizard.blocking import BlockingStep
from jobs.wizard.columns import Columns
from jobs.wizard.inputs import SOURCE_STEPS, Start, Truth
from jobs.wizard.method import ExtraStep, MethodStep, ParametersStep
from jobs.wizard.rules import RulesStep, VocabularyStep
from jobs.wizard.saved_model import SavedModelStep
from jobs.wizard.step import Step

EXTRAS: list[type[ExtraStep]] = [SavedModelStep, BlockingStep, VocabularyStep, RulesStep]
_ORDER: list[type[Step]] = [Start, *SOURCE_STEPS, MethodStep, *EXTRAS, ParametersStep, Columns, Truth]
STEPS = {step.slug: step for step in _ORDER}
REVIEW = "review"
SLUGS = [*STEPS, REVIEW]


def path(setup: Setup) -> list[type[Step]]:
    return [step for step in _ORDER if step.on_path(setup)]


def first_open(setup: Setup) -> str:
    """The furthest step that the user can go to."""
    return next((step.slug for step in path(setup) if not step.is_done(setup)), REVIEW)


def comes_before(slug: str, other: str) -> bool:
    return SLUGS.index(slug) < SLUGS.index(other)


def beside(setup: Setup, slug: str, *, back: bool = False) -> str:
    """Where Next or Back leads. From a step off the path, both lead to the review page once there is one."""
    stops = [*(s.slug for s in _ORDER if s.on_path(setup) or (setup.draft and s.slug == slug)), REVIEW]
    if slug not in stops:
        return REVIEW
    return stops[max(stops.index(slug) + (-1 if back else 1), 0)]
