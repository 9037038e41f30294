"""Du Bois's presence vector (1969): whether each column is filled in both rows is evidence of its own."""

from dataclasses import replace

import numpy as np

from linkwright.compare.by_metric import NOT_COMPARED
from linkwright.compare.vectors import as_bytes
from linkwright.models.classic import two_class
from linkwright.models.classic.patterns import Patterns
from linkwright.models.classic.two_class import TwoClass


def with_presence(model: TwoClass, patterns: Patterns, *, refit: bool) -> TwoClass:
    """Return the model with a further m and u for each column: how often it is present in both rows.

    They are counted over the pairs, which are labelled or else shared out by the model. With `refit`, EM then
    goes on from there with all the rates.
    """
    patterns = patterns.ungraded()
    unlabelled = patterns.pairs - patterns.matches - patterns.non_matches
    matches = patterns.matches + unlabelled * model.predict(patterns)
    present = patterns.compared.astype(float)
    m, u = (
        two_class.agreement_rates(pairs, present, 1 - present)
        for pairs in (matches, patterns.pairs + patterns.uncompared - matches)
    )
    # A column that is always filled, or never, would weigh only by what smoothing does to the smaller class.
    is_constant = np.ptp(present, axis=0) == 0
    m, u = np.where(is_constant, 0.5, m).tolist(), np.where(is_constant, 0.5, u).tolist()
    look_alikes = [each.replace(u=each.u + u) for each in model.look_alikes]
    model = model.replace(m=model.m + m, u=model.u + u, look_alikes=look_alikes, presence=True)
    if not refit:
        return model
    codes = patterns.with_presence().codes
    codes[:, len(m) :][:, is_constant] = as_bytes(np.array(NOT_COMPARED))
    return two_class.fit_classes(replace(patterns, codes=codes), *model.classes()).replace(presence=True)
