"""Choosing the columns that identify a row, and leaving out those that would only add noise."""

import numpy as np

from linkwright.schema.evidence import MIN_PAIRS, Agreement, Evidence
from linkwright.schema.meanings import Meaning
from linkwright.schema.proposal import ALIAS, MIN_FILL, Proposal
from linkwright.schema.reasons import CONSTANT, DISAGREES, ENOUGH_OTHERS, NO_SIGN

MAX_COLUMNS = 24  # Names give several fields each, and the model takes 40 in all.
_MAX_MINOR = 6  # Columns besides the main ones. More add little but their dependence on each other.
_MAX_FORMS = 3  # Further columns of a main type, such as a second phone number or an alias.
_MIN_KAPPA = 0.1
_MIN_VALUES = 10  # A column with fewer is a flag or a category, which says little of a row.
_MIN_MAIN_SIMILARITY = 0.5  # Of a pair's main columns on average, for the pair to be taken as a match.
_MIN_SAME_PERSON = 0.7  # Of each name. Two full names with only the surname in common have less.
_MIN_SAME = 0.9  # The similarity from which two cells count as the same.


def left_out(columns: list[Proposal], evidence: Evidence) -> dict[Proposal, str]:
    """Return the columns that are not worth comparing, each with the reason.

    The main columns, such as the name and the address, always stay: in a list with no duplicates, they are
    what tells relatives apart. The others must agree in the pairs whose main columns do.
    """
    is_wide = sum(each.kind.is_vague or each.kind.role == "other" for each in columns) > _MAX_MINOR
    reasons = {each: CONSTANT for each in columns if (is_wide or _is_unshared(each)) and _is_constant(each)}
    main = _main_columns([each for each in columns if each not in reasons], evidence)
    matching, same = _confirmed_pairs(main or columns, evidence)
    supported, doubtful = [], []
    for column in (each for each in columns if each not in main and each not in reasons):
        matched, shuffled = evidence.similarities(column.names)
        agreement = Agreement.of(matched[matching], shuffled)
        is_tested = agreement.is_known
        if _is_identifier(column) and len(column.samples) == 1:
            # Look-alikes differ in an identifier too, so only rows that are otherwise the same count.
            is_tested &= int(np.isfinite(matched[same]).sum()) >= MIN_PAIRS
        if agreement.exceeds(_MIN_KAPPA):
            supported.append(column)
        elif is_tested and _disagrees(column, agreement):
            reasons[column] = DISAGREES
        elif is_wide and not _is_promising(column, evidence, has_main=bool(main)):
            reasons[column] = NO_SIGN
        else:
            doubtful.append(column)
    if len(reasons) == len(columns):
        reasons, doubtful = {}, columns

    ranked = sorted(
        supported + doubtful, key=lambda each: (not _is_identifier(each), each in doubtful, -each.strength)
    )
    room = min(_MAX_MINOR if main else MAX_COLUMNS, MAX_COLUMNS - len(main))
    return reasons | dict.fromkeys(main[MAX_COLUMNS:] + ranked[max(room, 0) :], ENOUGH_OTHERS)


def _main_columns(columns: list[Proposal], evidence: Evidence) -> list[Proposal]:
    """Return the first column of each type that says something definite of a row, and its further forms."""
    first: list[Proposal] = []
    further: list[Proposal] = []
    aliases = []
    for column in columns:
        kind = column.kind
        if kind.role == "other" or (kind.is_vague and kind.role != "birth"):
            continue
        has_forms = kind.swap_group or kind.role in ("name", "birth")
        if all(each.kind != kind for each in first):
            first.append(column)
        elif column.note == ALIAS:
            aliases.append(column)
        elif has_forms and column.is_labelled and sum(each.kind == kind for each in further) < _MAX_FORMS:
            further.append(column)
    # A type that only the values suggest may be wrong, as with a date of entry that looks like one of birth.
    certain = [each for each in first if each.is_labelled or each.kind.is_name or each.kind.role == "sex"]
    first = [each for each in first if each in certain or not _is_refuted(each, first, evidence)]
    return first + aliases[:_MAX_FORMS] + [each for each in further if not _is_refuted(each, first, evidence)]


def _is_promising(column: Proposal, evidence: Evidence, *, has_main: bool) -> bool:
    """Return whether one of many columns is worth keeping, though no confirmed pair vouches for it."""
    if column.agreement.is_known and _disagrees(column, column.agreement):
        return False
    if column.filled < MIN_FILL or not has_main:
        return column.filled >= MIN_FILL
    if _is_identifier(column):
        # It tells apart the rows of one source. Between sources it is of use only if they share values.
        return len(column.samples) == 1 or evidence.shares_words(column.names)
    # Most of an export's dates and counts tell of what happened to a row, and not of what it is.
    kind = column.kind
    is_event = kind.role == "other" and (
        kind.is_date or (kind.is_number and column.matching(r"\d{1,3}") < 0.5)
    )
    return column.values >= _MIN_VALUES and (_is_measure(column) or column.is_years or not is_event)


def _disagrees(column: Proposal, agreement: Agreement) -> bool:
    """Return whether matching rows agree in a column little more than any two rows do."""
    return agreement.kappa + agreement.error < 3 * _MIN_KAPPA and not _is_measure(column)


def _is_refuted(column: Proposal, main: list[Proposal], evidence: Evidence) -> bool:
    """Return whether a column all but never agrees in rows that the other main columns show to match."""
    others = [each for each in main if each is not column]
    if not others or not column.kind.is_text:
        return False
    matched, shuffled = evidence.similarities(column.names)
    if column.kind.role != "place":  # Relatives share a place too, so any pair will do for that.
        matched = matched[_confirmed_pairs(others, evidence)[0]]
    agreement = Agreement.of(matched, shuffled)
    return agreement.pairs >= 3 * MIN_PAIRS and agreement.kappa < _MIN_KAPPA


def _confirmed_pairs(main: list[Proposal], evidence: Evidence) -> tuple[np.ndarray, np.ndarray]:
    """Return which clear pairs the main columns bear out, and in which they are all the same."""
    main = [each for each in main if each.kind.is_text] or main  # Points agree by distance, not by words.
    similarities = np.array([evidence.similarities(each.names)[0] for each in main])
    is_filled = ~np.isnan(similarities)
    mean = np.nansum(similarities, axis=0) / np.maximum(is_filled.sum(axis=0), 1)
    # Relatives and neighbours share everything but a name.
    if any(is_person := [each.kind.names_person for each in main]):
        differs = (similarities[is_person] < _MIN_SAME_PERSON).any(axis=0)
    else:
        differs = (similarities[[each.kind.is_name for each in main]][:1] < _MIN_MAIN_SIMILARITY).any(axis=0)
    return (mean >= _MIN_MAIN_SIMILARITY) & ~differs, (mean >= _MIN_SAME) & ~differs


def _is_identifier(column: Proposal) -> bool:
    return column.kind.meaning is Meaning.IDENTIFIER


def _is_unshared(column: Proposal) -> bool:
    """Return whether only one of several sources has the column."""
    return len(column.names) > 1 and sum(map(bool, column.names)) == 1


def _is_constant(column: Proposal) -> bool:
    return all(sample.values == 1 for sample in column.samples)


def _is_measure(column: Proposal) -> bool:
    """Return whether it holds amounts, which can be close in matching rows without being the same."""
    return column.kind.is_number and column.matching(r".*\d[.,]\d.*") > 0.4
