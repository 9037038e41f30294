"""Plain twins of the compiled kernels, on text in ASCII of at most 64 characters."""

import re
from itertools import takewhile

from rapidfuzz.distance import OSA

from linkwright.levels.comparison import (
    ALIKE,
    CLOSE,
    DIFFERENT,
    EXACT,
    INITIAL,
    PART,
    SWAPPED,
    TYPO,
    VARIANT,
)


def shared_start(x, y):
    return "".join(one for one, _ in takewhile(lambda pair: pair[0] == pair[1], zip(x, y, strict=False)))


def common_start(x, y):
    return len(shared_start(x, y))


def contains(whole, part):
    """The part's characters occur in a row, but for extra spaces in the whole."""
    return re.search(" *".join(map(re.escape, part)), whole) is not None


def has_digit(word):
    return any(character.isdigit() for character in word)


def same_word(x, y):
    short, long = sorted([x, y], key=len)
    if long.startswith(short) and (short == long or len(short) not in (2, 3)):
        return True
    same_first, same_last = x[0] == y[0], x[-1] == y[-1]
    if same_first and same_last and 3 <= len(short) <= len(long) / 2:
        return re.search(".*".join(short), long) is not None
    slips = 2 if len(long) >= 8 else 1 if len(long) >= 4 else 0
    return (same_first or same_last) and OSA.distance(x, y) <= slips


def unmatched(x, y):
    """Of x: its letters, those in words that y lacks, its numbers, and those that y lacks."""
    numbers = [word for word in x.split() if has_digit(word)]
    words = [word for word in x.split() if not has_digit(word)]
    others = [word for word in y.split() if not has_digit(word)]
    lacking = [word for word in words if not any(same_word(word, other) for other in others)]
    odd = [number for number in numbers if number not in y.split()]
    return len("".join(words)), len("".join(lacking)), len(numbers), len(odd)


def is_inside(short, long):
    return len(short) >= 3 and OSA.distance(short, long) == len(long) - len(short) and contains(long, short)


def word(short, long):
    distance, start = OSA.distance(short, long), shared_start(short, long)
    if len(short) == 1:
        return INITIAL if start else DIFFERENT
    if short == long:
        return EXACT
    shared_words = start[: start.rfind(" ") + 1]
    if len(shared_words) > 2 and start != short and distance >= (len(long) - len(shared_words)) / 2:
        return DIFFERENT
    if distance == 1 and len(long) >= 3:
        return CLOSE if len(short) == len(long) == 3 else TYPO
    if long.startswith(short + " ") or is_inside(short, long):
        return PART
    if (distance <= 2 and len(long) >= 6) or distance <= len(long) / 4:
        return CLOSE
    if len(start) >= 3 or distance <= (len(long) + bool(start)) / 2:
        return ALIKE
    return DIFFERENT


def code(short, long):
    distance = OSA.distance(short, long)
    if distance <= 1 and len(long) >= 2:
        return TYPO
    if is_inside(short, long):
        return PART
    if distance == 2 and len(long) >= 7:
        return CLOSE
    return ALIKE if common_start(short, long) >= max(len(long) // 2, 2) else DIFFERENT


def email(short, long):
    distance = OSA.distance(short, long)
    if distance <= 2:
        return CLOSE if distance == 2 else TYPO
    return ALIKE if "@" in shared_start(short, long)[4:] else DIFFERENT


def date(x, y):
    distance = OSA.distance(x, y)
    if len(x) == len(y) == 8:
        one, other = ((int(text[:4]), int(text[4:6]), int(text[6:])) for text in (x, y))
        (year, month, day), (other_year, other_month, other_day) = one, other
        if 0 in (year, other_year):
            return INITIAL if one[1:] == other[1:] else DIFFERENT
        if one == (other_year, other_day, other_month):
            return VARIANT
        only_year_known = min(x[4:], y[4:]) <= "0101"
        only_month_known = month == other_month and 0 in (day, other_day)
        if year == other_year and (only_year_known or only_month_known):
            return PART
        if abs(year - other_year) == 100 and one[1:] == other[1:]:
            return TYPO
        if distance > 1 and sum(a != b for a, b in zip(one, other, strict=True)) == 1:
            return SWAPPED
        if distance > 2 and abs((12 * year + month) - (12 * other_year + other_month)) <= 13:
            return ALIKE
    return {1: TYPO, 2: CLOSE}.get(distance, DIFFERENT)


def address(short, long):
    letters, lacking, numbers, odd = zip(unmatched(short, long), unmatched(long, short), strict=True)
    distance = OSA.distance(short, long)
    nearly_same = distance <= 1 + len(long) // 10 or common_start(short, long) >= max(len(short) - 2, 8)
    if not any(odd) and (nearly_same or not any(lacking)):
        return TYPO
    same_street = distance <= 2 or any(letters[side] > 3 and not lacking[side] for side in (0, 1))
    if all(odd) and same_street:
        return CLOSE if distance <= 1 else VARIANT
    if all(odd):
        return DIFFERENT
    if same_street:
        return PART
    shared = min(letters[side] - lacking[side] for side in (0, 1))
    if shared > max(min(letters) / 2, 4) or (distance < len(long) / 3 and numbers[0] == numbers[1]):
        return ALIKE
    return DIFFERENT
