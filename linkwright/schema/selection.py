"""Choosing the columns that identify a row, and leaving out those that would only add noise."""

import numpy as np

from linkwright.schema.evidence import MIN_PAIRS, Agreement, Evidence
from linkwright.schema.proposal import Proposal
from linkwright.schema.reasons import CONSTANT, DISAGREES, ENOUGH_OTHERS, NO_SIGN
from linkwright.schema.types.identifier import IDENTIFIER
from linkwright.schema.types.number import NUMBER

MAX_COLUMNS = 24  # Names give several fields each, and the model takes 40 in all.
_MAX_MINOR = 6  # Columns besides the main ones. More add little but their dependence on each other.
_MIN_KAPPA = 0.1
_MIN_MAIN_SIMILARITY = 0.5  # Of a pair's main columns on average, for the pair to be taken as a match.
_MIN_SAME = 0.9  # The similarity from which two cells count as the same.


def left_out(columns: list[Proposal], evidence: Evidence) -> dict[Proposal, str]:
    """Return the columns that are not worth comparing, each with the reason.

    The main columns, such as the name and the address, always stay: in a list with no duplicates, they are
    what tells relatives apart. The others must agree in the pairs whose main columns do.
    """
    main = _main_columns(columns)
    # A type that only the values suggest may be wrong, as with a date of entry that looks like one of birth.
    main = [each for each in main if each.is_labelled or not _is_refuted(each, main, evidence)]
    matching, same = _confirmed_pairs(main or columns, evidence)
    reasons, supported, unknown = {}, [], []
    for column in (each for each in columns if each not in main):
        matched, chance = evidence.similarities(column.names)
        agreement = Agreement.of(matched[matching], chance)
        # Look-alikes differ in an identifier too, so only rows that are otherwise the same speak against it.
        is_tested = agreement.is_known and (column.kind != IDENTIFIER or _is_tested(column, matched[same]))
        if _is_constant(column) and len(columns) > _MAX_MINOR:
            reasons[column] = CONSTANT
        elif agreement.exceeds(_MIN_KAPPA):
            supported.append(column)
        elif is_tested and agreement.kappa + agreement.error < 3 * _MIN_KAPPA and not _is_measure(column):
            reasons[column] = DISAGREES
        else:
            unknown.append(column)
    if len(reasons) == len(columns):
        return {}

    # An identifier that the rows don't speak against is worth more than any other minor column.
    identifiers = [each for each in supported + unknown if each.kind == IDENTIFIER and each.filled > 0.5][:3]
    supported, unknown = (
        sorted((each for each in own if each not in identifiers), key=lambda each: -each.strength)
        for own in (supported, unknown)
    )
    room = _MAX_MINOR if main else MAX_COLUMNS // 2
    if len(supported) + len(unknown) > room:
        # Among many columns, a few would agree by luck, and so none gets the benefit of the doubt.
        kept = [] if main else unknown[: max(room - len(supported), 0)]
        reasons |= {each: NO_SIGN for each in unknown if each not in kept}
        reasons |= dict.fromkeys(supported[room:], ENOUGH_OTHERS)
    chosen = [each for each in main + identifiers + supported + unknown if each not in reasons]
    return reasons | dict.fromkeys(chosen[MAX_COLUMNS:], ENOUGH_OTHERS)


def _main_columns(columns: list[Proposal]) -> list[Proposal]:
    """Return the first column of each type that says something definite of a row, and its further forms."""
    main: list[Proposal] = []
    for column in columns:
        kind = column.kind
        if kind.is_vague or kind.role == "other" or (_is_constant(column) and len(columns) > _MAX_MINOR):
            continue
        earlier = sum(each.kind == kind for each in main)
        if not earlier or (earlier < 3 and column.is_labelled and (kind.swap_group or kind.role == "name")):
            main.append(column)
    return main


def _is_refuted(column: Proposal, main: list[Proposal], evidence: Evidence) -> bool:
    """Return whether a column all but never agrees in rows that the other main columns show to match."""
    others = [each for each in main if each is not column]
    if column.kind.names_person or column.kind.role in ("name", "sex") or not others:
        return False
    matched, chance = evidence.similarities(column.names)
    agreement = Agreement.of(matched[_confirmed_pairs(others, evidence)[0]], chance)
    return agreement.pairs >= 3 * MIN_PAIRS and agreement.kappa < _MIN_KAPPA / 2


def _confirmed_pairs(main: list[Proposal], evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Return which clear pairs the main columns bear out, and in which they are all the same."""
    similarities = np.array([evidence.similarities(each.names)[0] for each in main])
    is_filled = ~np.isnan(similarities)
    mean = np.nansum(similarities, axis=0) / np.maximum(is_filled.sum(axis=0), 1)
    # Relatives and neighbours share everything but a name.
    is_name = [each.kind.names_person or each.kind.role == "name" for each in main]
    is_person = [each.kind.names_person for each in main]
    differs = (similarities[is_person] < 0.7).any(axis=0)
    if not any(is_person) and any(is_name):
        differs = similarities[is_name.index(True)] < _MIN_MAIN_SIMILARITY
    return (mean >= _MIN_MAIN_SIMILARITY) & ~differs, (mean >= _MIN_SAME) & ~differs


def _is_tested(identifier: Proposal, among_same: np.ndarray) -> bool:
    return len(identifier.samples) > 1 or np.count_nonzero(~np.isnan(among_same)) >= MIN_PAIRS


def _is_constant(column: Proposal) -> bool:
    return all(sample.values == 1 for sample in column.samples)


def _is_measure(column: Proposal) -> bool:
    """Return whether it holds amounts, which can be close in matching rows without being the same."""
    return column.kind == NUMBER and any(each.matching(r".*\d[.,]\d.*") > 0.5 for each in column.samples)
