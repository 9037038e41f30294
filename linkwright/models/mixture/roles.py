"""What the model assumes of a field by its role."""

from dataclasses import dataclass

from linkwright.models.mixture import factor_constraints
from linkwright.models.mixture.factor_constraints import FactorConstraint


@dataclass(frozen=True)
class RoleSettings:
    is_vague: bool = False  # Its meaning is unknown, so two lists' fields of one type need not correspond.

    # Priors.
    m_pairs: float = 30  # The prior of m counts as so many matches.
    unreliable: float = 0  # The prior share of matches in which the field behaves as between strangers.
    exact_u: tuple[float, float] | None = None  # The prior u of agreement if the parents nearly agree, or do.

    # Term frequencies.
    names_thing: bool = False  # Rows with one value are mostly one entity, and not strangers.
    min_unseen: float = 0.02  # At least so many strangers are expected to hold any value.

    # Dependence.
    family: str = ""  # Within a family, a field depends on each that agrees more rarely.
    is_shared: bool = False  # A household or a workplace shares it.
    has_measured_parents: bool = False  # A code may belong to a person, a household or a practice.
    is_spelt_out: bool = False  # Another field, such as a greeting, may hold its value.

    # Constraints on the Bayes factors.
    on_near_misses: tuple[FactorConstraint, ...] = ()
    if_derived: FactorConstraint = factor_constraints.says_nothing
    on_all_levels: tuple[FactorConstraint, ...] = ()


ROLES: dict[str, RoleSettings] = {
    "given": RoleSettings(is_spelt_out=True),
    "surname": RoleSettings(is_spelt_out=True),
    "birth": RoleSettings(is_spelt_out=True),
    "sex": RoleSettings(),
    "personal": RoleSettings(
        exact_u=(1e-4, 1e-3),  # Namesakes have similar e-mail addresses, but not the very same one.
        min_unseen=0,
        has_measured_parents=True,
        is_spelt_out=True,
        if_derived=factor_constraints.counts_if_exact,
    ),
    "contact": RoleSettings(unreliable=0.08, family="whereabouts", is_shared=True),
    "place": RoleSettings(family="whereabouts", is_shared=True),
    "name": RoleSettings(names_thing=True, on_near_misses=(factor_constraints.name_slips,)),
    # Little is known of such a field, so its own pairs soon decide. A gift's amount differs even in matches.
    "other": RoleSettings(
        is_vague=True,
        m_pairs=10,
        unreliable=0.35,
        family="descriptions",
        has_measured_parents=True,
        on_all_levels=(factor_constraints.vague_fields,),
    ),
}
