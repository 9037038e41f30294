"""EM with further classes of non-matches, for lists in which two classes would find households, not people.

Members of a household agree on surname and address, and neighbours on town and postcode. Where such
look-alikes outnumber the matches, the likeliest two classes are "same place" and "different places". Each
sort of look-alike then needs a class of its own before the first class holds only matches.
"""

import numpy as np

from linkwright.models.classic import two_class
from linkwright.models.classic.patterns import Patterns
from linkwright.models.classic.two_class import TwoClass
from linkwright.schema import COLUMN_TYPES
from linkwright.schema.schema import choose_columns
from linkwright.sources.inputs import Inputs
from linkwright.spec import Spec

_MOSTLY = 0.5
_MAX_LOOK_ALIKE_CLASSES = 3  # Relatives, neighbours and one to spare.
# Of the pairs that two classes took for matches. If fewer are left, the names more likely differ for another
# reason, such as one file writing the surname first.
_MIN_MATCH_SHARE = 0.02


def with_look_alikes(model: TwoClass, patterns: Patterns, inputs: Inputs, spec: Spec) -> TwoClass:
    """Return the model with classes of look-alikes split off until its matches mostly agree in their names.

    It is returned as it is if they already do, or never do. The test is on names because matches may well
    differ in other columns: people move house.
    """
    if min(model.m) >= _MOSTLY:
        return model
    is_name = np.array(
        [COLUMN_TYPES[str(column.kind)].names_person for column in choose_columns(inputs, spec)]
    )
    refitted = model
    while (np.array(refitted.m)[is_name] < _MOSTLY).any():
        if len(refitted.look_alikes) == _MAX_LOOK_ALIKE_CLASSES:
            return model
        refitted = with_another_class(refitted, patterns)
    return refitted if refitted.prior >= _MIN_MATCH_SHARE * model.prior else model


def with_another_class(model: TwoClass, patterns: Patterns) -> TwoClass:
    """Split the model's matches into matches and look-alikes, and fit every class again by EM."""
    (m, u, *others), (prior, strangers, *other_shares) = model.classes()
    # The new class starts as the old matches, but no more alike than strangers where those mostly differed.
    rates = [two_class.first_guess_of_m(u), u, np.where(m < _MOSTLY, u, m), *others]
    shares = [prior / 2, strangers, prior / 2, *other_shares]
    return two_class.fit_classes(patterns.ungraded(), np.array(rates), np.array(shares))
