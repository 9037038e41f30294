"""The mutation study of Larsen's thesis Record Linkage (2013), on invented people."""

from django.contrib.auth.models import User
from django.db import transaction

from datasets.services.derive import make_copies, make_people
from datasets.services.recipes import Mutation, People
from jobs.experiments.cases import Case
from jobs.experiments.launching import launch
from jobs.experiments.variants import Variant
from jobs.models import Experiment
from linkwright.spec import Choice, Spec

BANDS = [range(first, first + 10) for first in (2, 12, 22, 32)]  # Mutations in each copy, as in the thesis.
_TOLERANCE = Choice(name="tolerance")
VARIANTS = [
    Variant(Choice(name="auto")),
    Variant(_TOLERANCE, Choice(name="qgram", parameters={"q": 1, "threshold": 0.75})),
    *(Variant(_TOLERANCE, Choice(name=metric)) for metric in ("nysiis", "jaro", "edit")),
]


@transaction.atomic
def start_study(user: User, people: int, seed: int) -> Experiment:
    """Link a list to a copy of each of its rows, for each band of mutations. `people` is a multiple of 10."""
    [originals] = make_people(user, "Study people", People(rows=people, share=0, households=False, seed=seed))
    cases = []
    for band in BANDS:
        groups = tuple(f"{people // len(band)}:{mutations}:1" for mutations in band)
        how = Mutation(groups=groups, id_column="id", seed=seed)
        copies = make_copies(user, f"{band[0]}–{band[-1]} mutations", originals, how)
        cases.append(Case((originals, copies), copies.truth, Spec(kind="merge", id_a="id", id_b="id")))
    return launch(user, f"Mutation study of {people:,} people", cases, VARIANTS)
