"""A job's settings: one typed, frozen `Spec`, stored as JSON. Other packages import its parts from here."""

# ruff: noqa: F401
from linkwright.spec.base import Choice, Frozen, Value
from linkwright.spec.columns import Column, DateOrder, SourceColumn
from linkwright.spec.costs import MAX_MONEY, Action, Costs, ErrorBounds, Money, Outcome
from linkwright.spec.job import (
    AFTER_SCORING,
    BAND_RULES,
    OUTPUT_SETTINGS,
    RULES_AND_KEYS,
    Grouping,
    Holdings,
    Kind,
    Missing,
    Output,
    SavedModel,
    SourceName,
    Spec,
)
from linkwright.spec.merging import TOTAL_RULES, MergeRule, Survivor, preferred_sources
from linkwright.spec.vocabulary import MAX_VOCABULARY, VocabularyEntry
