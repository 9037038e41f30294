"""Marking where two values differ."""

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe
from rapidfuzz.distance import Levenshtein

# Below this similarity, letters that two values share are chance, and marking around them reads as noise.
_RELATED = 0.5


def marked(value: str, other: str, longest: int = 300) -> SafeString:
    """`value` as HTML, with `<mark>` around what `other` lacks. Case and outer spaces don't count.

    Nothing is marked against an empty value, which is no evidence either way.
    """
    shown, against = value.strip()[:longest], other.strip()[:longest]
    ellipsis = "…" * (len(value.strip()) > longest)
    # Letter by letter, so that positions hold even where a letter's lower case is longer.
    one, two = [c.lower() for c in shown], [c.lower() for c in against]
    if not one or not two or one == two:
        return escape(shown + ellipsis)
    if Levenshtein.normalized_similarity(one, two) < _RELATED:
        return format_html("<mark>{}</mark>{}", shown, ellipsis)
    pieces = [
        format_html("{}" if step.tag == "equal" else "<mark>{}</mark>", shown[step.src_start : step.src_end])
        for step in Levenshtein.opcodes(one, two)
        if step.src_end > step.src_start
    ]
    return mark_safe("".join(pieces) + ellipsis)
