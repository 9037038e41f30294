"""Case and accent folding. It lies below `text.folding`, because reading and searching tables need it."""

import unicodedata

# Combining accents go. So do the strokes that Unicode doesn't treat as accents. The vowel signs of other
# scripts are letters to their readers, and stay.
_ACCENTS = dict.fromkeys(range(0x300, 0x370), "") | str.maketrans("øłđħı", "oldhi")


def fold_case_and_accents(text: str) -> str:
    """Return the text in lower case and without accents. Its script, punctuation and spaces stay."""
    if text.isascii():
        return text.lower()
    bare = unicodedata.normalize("NFD", text.casefold()).translate(_ACCENTS)
    return unicodedata.normalize("NFC", bare)
