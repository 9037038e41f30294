"""The mailing file, with one line for each household that may be written to, and who is not on it."""

from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from linkwright.core.groups import Groups
from linkwright.core.keys import equal_keys, first_of_each
from linkwright.core.scope import Scope
from linkwright.core.threads import stop_if_cancelled
from linkwright.merge import totals
from linkwright.merge.distinct_values import SEPARATOR
from linkwright.merge.opt_outs import forbids_contact, is_about_post
from linkwright.merge.splitters import SplitColumn
from linkwright.outputs import names
from linkwright.outputs.entities import Entities
from linkwright.outputs.homes import NO_HOME
from linkwright.outputs.salutations import salutation
from linkwright.schema.meanings import ADDRESS_PARTS, Meaning
from linkwright.schema.sample import header_words
from linkwright.spec import SourceColumn
from linkwright.tables.cells import TEXT, blanks, concatenated, is_filled, text, whole
from linkwright.tables.column_names import side_by_side
from linkwright.text.folding import fill_blanks

NO_ADDRESS = "No street address"


def why_not_mailed(
    entities: Entities, home: np.ndarray, household: np.ndarray, suppressed: pa.Array
) -> pa.Array:
    """Return why each entity gets no letter, or "". `suppressed` has that for the suppression lists."""
    why = pc.if_else(is_filled(suppressed), concatenated("Suppressed: ", suppressed), "")
    for each in entities.filled:
        headers = [header_words(name) for own in each.column.names for name in own]
        # Whatever rule picked its values, an opt-out column says who has opted out.
        caution, cells = each.column.caution(entities.inputs), whole(each.cells)
        if caution and any(map(is_about_post, headers)):
            said = concatenated(each.column.name, cells, between=": ")
            why = fill_blanks(why, pc.if_else(forbids_contact(cells, caution), said, ""))
    why = fill_blanks(why, _as_lookalikes(entities, household, is_filled(why)))
    has_street = np.append(entities.details.addresses.line.filled, False)[home]
    is_reached = np.bincount(household, has_street, len(household))[household] > 0
    return fill_blanks(why, pc.if_else(is_reached, text(""), text(NO_ADDRESS)))


def _as_lookalikes(entities: Entities, household: np.ndarray, is_left_out: np.ndarray) -> pa.Array:
    """Say which entities may be a member of their household who is left out, as "J Cole" may be Jane Cole."""
    if not entities.details.of_people:
        return blanks(len(entities))
    out, rest = np.flatnonzero(is_left_out), np.flatnonzero(~is_left_out)
    x, y = equal_keys(household[rest], household[out])
    one, other = rest[x], out[y]
    every, (given, surname) = entities.details.names, entities.name
    givens = every.given_fit(given[one], given[other])
    surnames = every.surname_fit(surname[one], surname[other])
    lengths = every.given.values.lengths
    is_initial = np.minimum(lengths[given[one]], lengths[given[other]]) < 2
    given_fits = (givens >= names.VARIANT) | (is_initial & (givens > names.OTHER))
    may_be = given_fits & (surnames > names.OTHER)
    lookalike = np.full(len(entities), -1)
    lookalike[one[may_be]] = other[may_be]
    ids = entities.ids.take(pa.array(lookalike, mask=lookalike < 0))
    return concatenated("May be the same person as ", ids, ", who is left out").fill_null("")


def _with_usual_surname(entities: Entities, household: np.ndarray) -> np.ndarray:
    """Return the entity whose surname each is addressed by: its own, unless that is a housemate's mistyped.

    A surname counts as mistyped if no other entity has it, and it is a slip away from one that others have.
    Ivanov and Ivanova differ in their endings, and are both right.
    """
    every, surname, usual = entities.details.names, entities.name.surname, np.arange(len(entities))
    if not entities.details.of_people:
        return usual
    holders = np.bincount(surname)[surname]
    unique, common = np.flatnonzero(holders == 1), np.flatnonzero(holders > 1)
    x, y = equal_keys(household[unique], household[common])
    one, other = unique[x], common[y]
    endings = every.surname.values.hashes(-1)
    is_slip = every.is_slip(surname[one], surname[other]) & (endings[surname[one]] == endings[surname[other]])
    is_slip &= ~np.isin(one, entities.edited)
    usual[one[is_slip]] = other[is_slip]
    return usual


def mailing_table(
    entities: Entities,
    home: np.ndarray,
    household: np.ndarray,
    household_ids: pa.Array,
    is_mailed: np.ndarray,
) -> pa.Table:
    """Return each household's id, salutation, best address and totals, and whom the letter is to."""
    stop_if_cancelled()
    mailed = np.flatnonzero(is_mailed)
    lines, line = np.unique(household[mailed], return_inverse=True)
    groups = Groups.of(line)
    members, offsets = mailed[groups.members], np.append(groups.starts, len(mailed))

    given = entities.written_name[0].take(members)
    surname = entities.written_name[1].take(_with_usual_surname(entities, household)[members])
    greeting = surname
    if entities.details.of_people:
        people = list(zip(given.to_pylist(), surname.to_pylist(), strict=True))
        salutations = []
        for start, end in pairwise(offsets.tolist()):
            stop_if_cancelled()
            salutations.append(salutation(people[start:end]))
        greeting = pa.array(salutations, TEXT)
    ids = pc.binary_join(pa.LargeListArray.from_arrays(offsets, entities.ids.take(members)), text(SEPARATOR))
    first = {"household_id": household_ids.take(lines), "salutation": greeting}
    last = {"people": groups.sizes, "entity_ids": ids}

    addresses = entities.details.addresses
    housed = np.flatnonzero(np.isin(household, lines) & (home != NO_HOME))
    at = home[housed]
    holders = np.bincount(addresses.spelling)[addresses.spelling[at]]
    criteria = addresses.line.filled[at], addresses.detail[at], holders
    best = housed[first_of_each(household[housed], *criteria, entities.precedence[housed])]
    cells = _address_cells(entities, best, addresses.row[home[best]])
    cells |= _totals(entities, mailed, line)
    return side_by_side(first, pa.table(cells), last, "_")


def _totals(entities: Entities, mailed: np.ndarray, line: np.ndarray) -> dict[str, pa.Array]:
    """Return each column that is summed, added up again over the `mailed` entities of each `line`."""
    scope, every = Scope((len(mailed),), (False,)), np.ones(len(mailed), bool)
    return {
        each.column.name: totals.sums(each.column, each.cells.take(mailed), line, scope, every)[0]
        for each in entities.filled
        if each.column.rule.rule == "sum"
    }


def _address_cells(entities: Entities, best: np.ndarray, row: np.ndarray) -> dict[str, pa.Array]:
    """Return the address of each of the `best` entities, which is in this `row` of their `details`."""
    is_input = row < entities.inputs.scope.rows  # The others are merged rows that were edited by hand.
    input_row = np.where(is_input, row, 0)
    cells = {
        each.column.name: whole(pc.if_else(is_input, each.written.take(input_row), each.cells.take(best)))
        for each in entities.address_columns
    }
    # The merged list of two files may have one's parts beside the other's whole, which is split to fill them.
    joined = [each for each in entities.address_columns if len(each.column.names[0]) > 1]
    for each in joined:
        own = [name for name in each.column.names[0] if name in cells]
        typed = reversed(entities.typed[0].with_meaning(*ADDRESS_PARTS))
        parts = {column.type: column.header for column in typed if column.header in own}
        street = next((kind for kind in parts if kind.meaning is Meaning.ADDRESS), None)
        if street is None:
            continue
        written = cells.pop(each.column.name)
        is_split = ~np.any([is_filled(cells[name]) for name in own], axis=0)
        if each.is_edited is not None:
            is_split |= each.is_edited[best]
        examples = {kind: pa.chunked_array([cells[name]]) for kind, name in parts.items()}
        split = SplitColumn(pa.chunked_array([written]), street, SourceColumn(), examples)
        found = {name: whole(split.part(kind)) for kind, name in parts.items()}
        for name in own:
            cells[name] = pc.if_else(is_split, found.get(name, text("")), cells[name])
    return cells
