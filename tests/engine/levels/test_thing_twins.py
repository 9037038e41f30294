"""The compiled comparisons of things' names against plain twins, on ASCII of at most 64 characters."""

import re
from itertools import product

import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from rapidfuzz.distance import OSA

from linkwright.levels import comparison as level
from linkwright.levels.comparison import STEPS
from linkwright.levels.thing_kernels import NUMERALS, TEXT, WORDS, compare_texts
from tests.engine.levels import plain_kernels as plain
from tests.twins import generators, quick, strings

VOCABULARY = (
    "north south nort east bank banks mgmt management fund no rth nb nob sbf n b "
    "2 3 12 1080p 64gb kx9341t kx9341s kx9350 9341t kx tg12345 123456"
)
name = st.lists(st.sampled_from(VOCABULARY.split()), min_size=1, max_size=4).map(" ".join)
names = st.lists(name, min_size=8, max_size=16, unique=True)
CLOSE_NAMES = [
    *("nb", "n b", "nob", "noob", "north bank", "no rth bank", "bank north", "north banks", "south bank"),
    *("north bank 2", "north bank 2 3", "north bank 2 12", "south bank 2", "kx9341t", "kx 9341t", "kx9341s"),
]


def are_initials(short, long):
    letters, initials = short.replace(" ", ""), "".join(word[0] for word in long.split())
    without_small_word = [
        letters[:at] + letters[at + 1 :] for at in range(1, len(letters)) if letters[at] in "oatcli"
    ]
    is_spelt = letters.isalpha() and initials in [letters, *without_small_word]
    return is_spelt and len(short) <= 16 and 2 <= len(initials) <= len(long) / 3


def lacks_a_word(text, other):
    _, letters, _, numbers = plain.unmatched(text, other)
    return letters + numbers > 0


def plain_text(short, long, cosine):
    cosine = min(cosine, 0.999)
    if short == long:
        return level.EXACT * STEPS
    if are_initials(short, long):
        return level.VARIANT * STEPS
    if cosine < 0.1:
        return level.DIFFERENT * STEPS
    if short.replace(" ", "") == long.replace(" ", "") and len(short) >= max(len(long) - 3, 5):
        return level.TYPO * STEPS
    if cosine >= 0.25 or len(long) <= 30:
        sides_lacking = lacks_a_word(short, long) + lacks_a_word(long, short)
        if sides_lacking == 0:
            return level.TYPO * STEPS
        if sides_lacking == 1:
            return level.WITHIN * STEPS + int(max(cosine - 0.25, 0) * 4 * STEPS)
    return level.OVERLAP * STEPS + int((cosine - 0.1) * 10 * STEPS)


def model_number(numbers):
    """The last of the longest words with a digit and five characters, leaving out measures such as 1080p."""
    models = [word for word in numbers if len(word) >= 5 and not re.fullmatch(r"\d{1,4}\D{0,3}", word)]
    return max(reversed(models), key=len, default="")


def plain_numerals(short, long):
    numbers, other_numbers = ([*filter(plain.has_digit, text.split())] for text in (short, long))
    if not numbers and not other_numbers:
        return level.MISSING
    model, other_model = model_number(numbers), model_number(other_numbers)
    if model and model == other_model:
        return level.EXACT
    if (model and plain.contains(long, model)) or (other_model and plain.contains(short, other_model)):
        return level.PART
    if model and other_model:
        shared_start = plain.common_start(model, other_model)
        if shared_start >= max(min(len(model), len(other_model)) - 2, 4):
            return level.CLOSE
        if OSA.distance(model, other_model) <= 2:
            return level.CLOSE
    if not numbers or not other_numbers:
        is_sequel = long.startswith(short + " ") and len(long) <= len(short) + 3
        return level.DIFFERENT if is_sequel else level.INITIAL
    one, other = set(numbers), set(other_numbers)
    if one == other:
        return level.TYPO
    if one < other or other < one:
        return level.VARIANT
    return level.ALIKE if one & other else level.DIFFERENT


def is_slip(word, other):
    return not plain.has_digit(word + other) and plain.same_word(word, other)


def plain_words(short, long, contrasting):
    """Names differ if they share a word, and each has words left over that are all contrasting."""
    left, other_left = short.split(), long.split()
    for is_same in (str.__eq__, is_slip):
        unpaired = []
        for word in left:
            partners = [other for other in other_left if is_same(word, other)]
            if partners:
                other_left.remove(partners[0])
            else:
                unpaired.append(word)
        left = unpaired
    differs = 0 < len(left) < len(short.split()) and other_left and {*left, *other_left} <= contrasting
    return level.DIFFERENT if differs else level.EXACT


@pytest.mark.parametrize("kernel", [TEXT, NUMERALS, WORDS], ids=["text", "numerals", "words"])
@quick
@given(values=names, random=generators)
@example(values=CLOSE_NAMES, random=np.random.default_rng(0))
def test_a_kernel_gives_the_outcomes_of_its_twin(kernel, values, random):
    values = ["", *values]
    x, y = np.array([*product(range(len(values)), repeat=2)], np.int32).T.copy()
    cosines = random.choice(np.array([0, 0.11, 0.24, 0.3, 0.77, 1], np.float32), len(x))
    contrasting = {word for word in VOCABULARY.split() if random.random() < 0.8}
    bits = [sum(2**at for at, word in enumerate(value.split()) if word in contrasting) for value in values]

    def twin(one, other, cosine):
        short, long = sorted([values[one], values[other]], key=len)
        if not short:
            return level.MISSING
        if kernel == TEXT:
            return plain_text(short, long, cosine)
        if kernel == NUMERALS:
            return plain_numerals(short, long) * STEPS
        return plain_words(short, long, contrasting) * STEPS

    found = compare_texts(kernel, strings(values), x, y, cosines, np.array(bits, np.int64))
    for one, other, cosine, outcome in zip(x, y, cosines.tolist(), found, strict=True):
        assert outcome == twin(one, other, cosine), (values[one], values[other], cosine)
