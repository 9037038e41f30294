"""What the automatic method learns, and the odds that it gives a pair.

A field's evidence in a pair is a code made of three things: how closely the fields that it follows agreed
(its context), its grade, and a slot that holds the value's rarity or a text's place within its band.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numba import njit

from linkwright.models.auto import following, grades
from linkwright.models.auto.grades import GRADES, OVERLAP, SCALE_OF_KIND, SCALES, STEPS, WITHIN
from linkwright.models.auto.rarity import RARITIES, STEP
from linkwright.models.auto.relations import FIRST_SHARES, NEAR_NAMES, RELATIONS, Relation
from linkwright.prepare.fields import Field, about_people

CONTEXTS = 3
CODES = (CONTEXTS, GRADES, RARITIES)
_MOST_VAGUE = 3  # Columns of no known meaning share the say of this many. A citation's parts each count.
_TYPO_SHARE = 0.05
_NEAR = [grades.TYPO, grades.CLOSE, grades.PART, grades.NAMESAKE]
# A bit for each field of a pair that is at all alike, that nearly agrees, and that agrees.
Close = tuple[int, int, int]


@dataclass(frozen=True)
class Layout:
    """What is fixed before learning: the fields, which follow which, and the relations that can be told."""

    kinds: list[str]
    roles: list[str]
    follows: list[list[int]]
    echo: list[bool]  # Whether a field spells its leaders out, so that it takes all of them to explain it.

    @classmethod
    def of(cls, fields: list[Field], agree: np.ndarray, weights: np.ndarray) -> "Layout":
        """The arrays are as for `following.leaders`."""
        echoed, led = following.echoes(fields), following.leaders(fields, agree, weights)
        follows = [
            echoes or [at for at in leaders if index not in echoed[at]]
            for index, (echoes, leaders) in enumerate(zip(echoed, led, strict=True))
        ]
        kinds = [field.kind for field in fields]
        roles: list[str] = [field.role for field in fields]
        for index, leaders in enumerate(follows):
            # A household's or a practice's number changes with a move, as a phone number does.
            if kinds[index] == "identifier" and any(roles[at] in ("place", "contact") for at in leaders):
                roles[index] = "contact"
        return cls(kinds, roles, follows, [bool(echoes) for echoes in echoed])

    @cached_property
    def people(self) -> bool:
        return about_people(self.kinds)

    @cached_property
    def titled(self) -> bool:
        """Whether the rows are products, papers or the like."""
        return ("title", "name") in zip(self.kinds, self.roles, strict=True)

    @cached_property
    def relations(self) -> list[Relation]:
        present = {*self.kinds, *self.roles}
        return [r for r in RELATIONS if self.words(r) and present.issuperset(r.needs)]

    @cached_property
    def same(self) -> np.ndarray:
        return np.array([relation.same for relation in self.relations])

    @cached_property
    def leaders(self) -> np.ndarray:
        """By field: a bit for each of its leaders, negated for an echo."""
        bits = np.array([sum(1 << leader for leader in leaders) for leaders in self.follows], np.int64)
        return np.where(self.echo, -bits, bits)

    @cached_property
    def closeness(self) -> np.ndarray:
        return self._by_grade("closeness").astype(np.uint8)

    @cached_property
    def heaviest(self) -> np.ndarray:
        return np.exp(self._by_grade("heaviest"))

    @cached_property
    def min_factors(self) -> np.ndarray:
        return self._by_grade("min_factor")

    @cached_property
    def loose(self) -> np.ndarray:
        """By field and relation: whether it has grades of its own to learn."""
        return np.array([[role in relation.loose for relation in self.relations] for role in self.roles])

    @cached_property
    def first_own(self) -> np.ndarray:
        """By field, grade and relation: where those start."""
        m, u = self.expected
        likeness = np.array([relation.likeness for relation in self.relations])
        own = likeness * m[..., None] + (1 - likeness) * u[:, 0, :, None]
        for field, index in np.argwhere(self.loose):
            if self.roles[field] == "name" and self.kinds[field] != "numerals":
                own[field, :, index] = _shares(NEAR_NAMES)
        return own

    @cached_property
    def expected(self) -> tuple[np.ndarray, np.ndarray]:
        """m by field and grade, and u by field, context and grade."""
        m, u = _shares(self._by_grade("m")), _shares(self._by_grade("u"))
        # A column of no known meaning, such as a gift's amount, may differ freely between duplicates.
        vague = np.array([0.35 * (role == "other") + 0.08 * (role == "contact") for role in self.roles])[
            :, None
        ]
        m = (1 - vague) * m + vague * u
        by_context = np.stack([u, 0.3 * m + 0.7 * u, 0.8 * m + 0.2 * u], axis=1)
        middle = (
            np.array(self.kinds) == "middle_name"
        )  # It follows a given name in some lists, and only a little.
        by_context[middle] = u[middle, None]
        # Namesakes have like e-mail addresses, but nobody gives them the very same one.
        by_context[np.array(self.roles) == "personal", 1:, grades.EXACT] = [1e-4, 1e-3]
        return m, _shares(by_context)

    def words(self, relation: Relation) -> str:
        return relation.people if self.people else relation.things

    def setting(self, settings: dict[str, Any], field: int, default: Any = 0.0) -> Any:
        return settings.get(self.kinds[field], settings.get(self.roles[field], default))

    def first_shares(self) -> dict[str, np.ndarray]:
        fields = range(len(self.kinds))
        return {
            name: np.array([self.setting(first, f) for f in fields]) for name, first in FIRST_SHARES.items()
        }

    def codes(
        self, outcomes: np.ndarray, left: np.ndarray, right: np.ndarray, rarity: np.ndarray
    ) -> np.ndarray:
        return _codes(outcomes, left, right, rarity, self.leaders, self.closeness)

    def _by_grade(self, what: str) -> np.ndarray:
        table = np.zeros((len(self.kinds), GRADES))
        for field, kind in enumerate(self.kinds):
            for number, grade in SCALES[SCALE_OF_KIND[kind]].grades.items():
                table[field, number] = getattr(grade, what)
        return table


@dataclass(frozen=True)
class Model:
    layout: Layout
    m: np.ndarray  # By field and grade: its chance between rows of one entity.
    u: np.ndarray  # By field, context and grade: its chance between strangers.
    shares: dict[str, np.ndarray]
    own: np.ndarray  # By field, grade and relation: its chance, where the relation leaves the field loose.
    prior: np.ndarray  # By relation: its share of all pairs.
    heaviest: np.ndarray  # By field: the ratio of its rarest value, which no partial likeness exceeds.
    typical: np.ndarray  # By field: the mean of a value's chance, raised to the scale's `rare_typos`.

    @cached_property
    def ratios(self) -> np.ndarray:
        """By field and code: how much likelier that evidence is in a match than between strangers."""
        layout, slots = self.layout, np.arange(RARITIES)
        plain = np.divide(self.m[:, None], self.u, out=np.ones_like(self.u), where=self.u > 0)
        # No likeness counts against a match more than none does, and more of it never counts for less.
        plain[..., grades.DIFFERENT] = np.minimum(plain[..., grades.DIFFERENT], 1)
        plain = np.maximum(plain, plain[..., grades.DIFFERENT, None])
        plain[:, 0] = np.maximum(plain[:, 0], layout.min_factors)
        for bands in (slice(WITHIN, OVERLAP), slice(OVERLAP, GRADES)):
            plain[..., bands] = _rising(plain[..., bands])
        ratios = np.repeat(plain[..., None], RARITIES, axis=3)
        ratios[:, :, WITHIN:] *= np.exp((np.minimum(slots, STEPS - 1) + 0.5) / STEPS - 0.5)
        chance = np.exp(-STEP * slots)
        for field, kind in enumerate(layout.kinds):
            if kind == "numerals":
                continue
            exact = self.m[field, grades.EXACT] / chance
            near = ratios[field, 0, grades.TYPO : grades.DIFFERENT]
            lift = self.typical[field] / chance ** SCALES[SCALE_OF_KIND[kind]].rare_typos
            near[layout.closeness[field, grades.TYPO : grades.DIFFERENT] > 0] *= lift
            if layout.roles[field] == "name":
                # In a large entity, one misspelling meets the right one so often that it passes for chance.
                np.maximum(near[0], _TYPO_SHARE * exact, out=near[0])
            # Where slips are the rule, a slip would outweigh the very same value. The two then count as one.
            slip = self.m[field, grades.TYPO : grades.DIFFERENT, None]
            pooled = (self.m[field, grades.EXACT] + slip) / (chance + slip / near)
            exact = np.maximum(exact, pooled.max(axis=0))
            ratios[field, 0, grades.EXACT] = exact
            np.minimum(near, np.maximum(exact / 2, 1), out=near)
            np.minimum(ratios[field, 0, WITHIN:], self.heaviest[field], out=ratios[field, 0, WITHIN:])
            # What is no news after one field is still no more than it would be alone.
            np.minimum(
                ratios[field, 1:, grades.EXACT], np.maximum(exact, 1), out=ratios[field, 1:, grades.EXACT]
            )
            # A slip always loses to the very same value, which settles a tie between rivals.
            slips = ratios[field, 1:, grades.TYPO : grades.DIFFERENT]
            np.minimum(slips, 0.7 * np.maximum(ratios[field, 1:, grades.EXACT, None], 1), out=slips)
            if layout.echo[field] and layout.roles[field] == "personal":
                np.minimum(ratios[field, 1:, grades.TYPO :], 1, out=ratios[field, 1:, grades.TYPO :])
            elif layout.echo[field]:
                ratios[field, 1:] = 1
        # A ward, a district and a latitude say one thing in more ways than can be learned.
        vague = np.flatnonzero(np.array(layout.roles) == "other")
        if len(vague) > _MOST_VAGUE and not layout.titled:
            ratios[vague] **= _MOST_VAGUE / len(vague)
        ratios[:, :, grades.MISSING] = 1
        return np.minimum(ratios, layout.heaviest[:, None, :, None])

    @cached_property
    def share(self) -> np.ndarray:
        """By field and relation: how often the field behaves as in a match."""
        layout = self.layout
        found = [[layout.setting(r.shares, f) for r in layout.relations] for f in range(len(layout.kinds))]
        return np.array(
            [[self.shares[s][f] if isinstance(s, str) else s for s in row] for f, row in enumerate(found)]
        )

    @cached_property
    def table(self) -> np.ndarray:
        """By field, context, grade, slot and relation: the evidence's likelihood, against strangers'."""
        layout, share = self.layout, self.share[:, None, None, None]
        table = share * self.ratios[..., None] + 1 - share
        for index, relation in enumerate(layout.relations):
            for field in range(len(layout.kinds)):
                own = table[field, ..., index]
                if layout.loose[field, index]:
                    scale = self.own[field, 1:, index] / np.maximum(self.m[field, 1:], 1e-300)
                    own[:, 1:] = np.maximum(self.ratios[field, :, 1:] * scale[:, None], 1e-9)
                if alike := layout.setting(relation.alike, field):
                    own[:, 1:] *= 1 - alike
                    own[:, _NEAR] += alike * self.ratios[field][:, _NEAR] / self.m[field, _NEAR].sum()
                only = list(layout.setting(relation.only, field, ()))
                if only and field == layout.kinds.index(layout.kinds[field]):
                    own[:] = 1e-9
                    own[:, only] = 1 / (len(only) * self.u[field][:, only, None])
        return table

    @cached_property
    def flat_table(self) -> np.ndarray:
        return self.table.reshape(len(self.m), -1, len(self.prior))

    def likelihoods(self, codes: np.ndarray) -> np.ndarray:
        """By pair and relation: its prior times its likelihood."""
        return _likelihoods(codes, self.flat_table, self.prior)

    def odds(self, likelihoods: np.ndarray) -> np.ndarray:
        same = self.layout.same
        return likelihoods[:, same].sum(axis=1) / likelihoods[:, ~same].sum(axis=1)


def _rising(ratios: np.ndarray) -> np.ndarray:
    """Halfway between the least rising run above them and the greatest below."""
    above = np.maximum.accumulate(ratios, axis=-1)
    below = np.minimum.accumulate(ratios[..., ::-1], axis=-1)[..., ::-1]
    return np.sqrt(above * below)


def _shares(table: np.ndarray) -> np.ndarray:
    return table / table.sum(axis=-1, keepdims=True)


@njit(cache=True, nogil=True)
def evidence(outcome: int, one_rarity: int, other_rarity: int, leaders: int, close: Close) -> int:
    """One field's code."""
    grade = outcome // STEPS
    if grade == grades.MISSING:
        return 0
    alike, near, agreeing = close
    if leaders < 0:
        context = 2 if -leaders & near == -leaders else 1 if -leaders & alike else 0
    else:
        context = 2 if leaders & agreeing else 1 if leaders & near else 0
    slot = (
        outcome % STEPS
        if grade >= WITHIN
        else 0
        if grade == grades.DIFFERENT
        else min(one_rarity, other_rarity)
    )
    return (context * GRADES + grade) * RARITIES + slot


@njit(cache=True, nogil=True)
def close_fields(outcomes: np.ndarray, pair: int, closeness: np.ndarray) -> Close:
    alike = near = agreeing = 0
    for field in range(len(closeness)):
        grade = outcomes[pair, field] // STEPS
        close = closeness[field, grade]
        alike |= int(grade != grades.MISSING and grade != grades.DIFFERENT) << field
        near |= int(close > 0) << field
        agreeing |= int(close > 1) << field
    return alike, near, agreeing


@njit(cache=True, nogil=True)
def _codes(
    outcomes: np.ndarray,
    left: np.ndarray,
    right: np.ndarray,
    rarity: np.ndarray,
    leaders: np.ndarray,
    closeness: np.ndarray,
) -> np.ndarray:
    codes = np.empty(outcomes.shape, np.uint16)
    for pair in range(len(codes)):
        close = close_fields(outcomes, pair, closeness)
        for field in range(outcomes.shape[1]):
            one, other = rarity[left[pair], field], rarity[right[pair], field]
            codes[pair, field] = evidence(outcomes[pair, field], one, other, leaders[field], close)
    return codes


@njit(cache=True, nogil=True)
def _likelihoods(codes: np.ndarray, table: np.ndarray, prior: np.ndarray) -> np.ndarray:
    found = np.empty((len(codes), len(prior)))
    for pair in range(len(codes)):
        for relation in range(len(prior)):
            product = prior[relation]
            for field in range(codes.shape[1]):
                product *= table[field, codes[pair, field], relation]
            found[pair, relation] = product
    return found
