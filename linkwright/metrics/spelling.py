"""The name under which the manual of 0.1.0 has a metric build on the screen by shared characters."""

from linkwright.metrics.character_based import CharacterComparer

Spelling = CharacterComparer
