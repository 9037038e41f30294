"""Small jobs in which the ids say which rows are one entity: 1a and 1b are, and 2 is another."""

from dataclasses import replace
from itertools import combinations

from linkwright.outputs.checks import check_outputs
from tests.engine.scored import concluded, lines, table


def job(text, *, suppress=(), edits=(), **settings):
    rows = table(text)
    ids = rows.column("id").to_pylist()
    pairs = {(x, y): 0.99 for x, y in combinations(ids, 2) if x.rstrip("abc") == y.rstrip("abc")}
    result = concluded(rows, pairs=pairs, **settings)
    lists = tuple(table(each, "stop.csv") for each in suppress)
    result = replace(result, inputs=replace(result.inputs, suppression=lists, edits=tuple(edits)))
    check_outputs(result.inputs, result.spec, result.merged_columns)
    return result


def numbers(result):
    """Each entity's number in its rows' ids, by its entity id."""
    return {row["entity_id"]: row["id"].rstrip("abc") for row in lines(result, "entities")}


def households(result):
    """The households of several entities, as sorted strings of their numbers."""
    members = {}
    for row in lines(result, "households"):
        members.setdefault(row["household_id"], set()).add(row["id"].rstrip("abc"))
    return sorted(" ".join(sorted(each)) for each in members.values() if len(each) > 1)


def whys(result, name):
    return {numbers(result)[row["entity_id"]]: row["why"] for row in lines(result, name)}
