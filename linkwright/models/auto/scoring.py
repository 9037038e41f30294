"""The automatic method's last step: from compared pairs to a probability for each."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from linkwright.inputs import Inputs
from linkwright.models.auto.compared import Compared
from linkwright.models.auto.comparing import Comparer, unpack
from linkwright.models.auto.describing import describe, prepared_rows, words_for
from linkwright.models.auto.doubles import share_partners
from linkwright.models.auto.fitting import Fit, fit
from linkwright.models.auto.grades import GRADES, STEPS
from linkwright.models.auto.grouping import Grouping, grow
from linkwright.models.auto.reuse import Earlier
from linkwright.models.auto.spreading import spread
from linkwright.models.auto.weighing import Weigher
from linkwright.models.method import Part, Plan, Scores
from linkwright.pairs import Scope
from linkwright.prepare.notes import date_notes
from linkwright.progress import Progress
from linkwright.spec import Column, Spec

_LEAST_KEPT = 0.01
CANT_TELL = (
    "These columns can't tell rows apart: many rows would look alike by chance. Nothing was linked. "
    "Add a column that identifies a row, such as a name, a birth date or an address."
)


def score(inputs: Inputs, spec: Spec, job_plan: Plan, parts: Iterable[Part], progress: Progress) -> Scores:
    arrays, partners = job_plan.arrays, str(spec.method.parameters["partners"])
    comparer = Comparer(unpack(arrays, job_plan.facts["fields"]))
    outcomes = np.concatenate([part.arrays["outcomes"] for part in parts])
    compared = Compared(comparer, Scope(**job_plan.facts["scope"]), arrays, outcomes)
    least = min(_LEAST_KEPT, 1 if spec.level is None else spec.level)
    fitted = fit(compared, partners, least, Earlier.of(spec, comparer.fields), progress.part(0, 0.5))

    compared, comparer = fitted.compared, fitted.compared.comparer
    repeated = np.flatnonzero(compared.copies > 1)
    identical = np.zeros(compared.scope.rows)
    identical[repeated] = 1 - 1 / (1 + compared.identical_odds(fitted.model, fitted.rarity, repeated))
    ones = [compared.across and word == "one" for word in (partners.split("-to-") * 2)[:2]]
    found = _grouping(compared, fitted, identical, ones, progress.part(0.5, 0.9))
    kept = spread(found, arrays["of_row"], identical, inputs.scope, least)
    progress.advance(0.95, "Describing the pairs")
    outcomes = comparer.outcomes(arrays["of_row"][kept.left], arrays["of_row"][kept.right])
    return Scores(
        kept.left,
        kept.right,
        kept.chance,
        _in_words(outcomes, comparer, spec.columns),
        histogram=None,
        kept_from=kept.kept_from,
        level=0.5 if fitted.telling else None,
        comparisons=job_plan.comparisons,
        model=describe(fitted.model, comparer.fields, fitted.rarity, inputs.scope.pair_count),
        warnings=(CANT_TELL,) * (not fitted.telling)
        + tuple(n for c in spec.columns for n in date_notes(inputs, c)),
        prepared=prepared_rows(comparer.fields, fitted.rarity, arrays["of_row"]),
        one_a=ones[0],
        one_b=ones[1],
        followers=kept.followers,
    )


def _grouping(
    compared: Compared, fitted: Fit, identical: np.ndarray, ones: list[bool], progress: Progress
) -> Grouping:
    scope, pairs, chance = compared.scope, fitted.pairs, fitted.shared
    weigher = Weigher(compared.comparer, fitted.model, fitted.rarity)
    if chance is None:
        return grow(weigher, scope, pairs, fitted.odds, progress)
    # Two products or papers in one file that look like duplicates are most often a pair from one series.
    if not fitted.model.layout.titled:
        chance = share_partners(weigher, scope.rows, (pairs.left, pairs.right, chance), ones)
    # Identical rows that may well be different entities are rivals too.
    rivals = np.where(identical < 0.5, compared.copies, 1)
    return Grouping.of_pairs(
        scope.rows, (pairs.left, pairs.right, chance / np.maximum(rivals[pairs.left], rivals[pairs.right]))
    )


def _in_words(outcomes: np.ndarray, comparer: Comparer, columns: tuple[Column, ...]) -> pa.Table:
    described = []
    for index, column in enumerate(columns):
        own = [(at, field) for at, field in enumerate(comparer.fields) if field.column == index]
        combined = np.zeros(len(outcomes), np.int64)
        for at, _ in own:
            combined = combined * GRADES + outcomes[:, at] // STEPS
        encoded = pa.array(combined).dictionary_encode()
        texts = []
        for number in encoded.dictionary.to_pylist():
            words = []
            for _, field in reversed(own):
                number, grade = divmod(number, GRADES)
                part = field.name.removeprefix(column.label).strip(" ()")
                if grade:
                    words.append(f"{part}{': ' * bool(part)}{words_for(field.kind, grade)}")
            texts.append("; ".join(reversed(words)) or "missing")
        described.append(pa.DictionaryArray.from_arrays(encoded.indices, pa.array(texts, pa.string())))
    return pa.Table.from_arrays(described, [column.label for column in columns])
