"""Every text metric written the slow and obvious way, from its definition.

Each takes two folded values, the settings and the whole column, and gives the similarity and the verdict.
"""

import math
import re
from collections import Counter
from functools import cache, partial
from urllib.parse import unquote

import jellyfish
from anyascii import anyascii
from metaphone import doublemetaphone


def reaching(similarity, settings):
    return similarity, similarity >= settings["threshold"] - 1e-9


def edits(distance, a, b, settings, column):
    longer, allowed = max(len(a), len(b)), settings["threshold"]
    if allowed is None:
        allowed = 2
    elif allowed == "by-length":
        allowed = 0 if longer <= 2 else 1 if longer <= 5 else 2
    return 1 - distance(a, b) / longer, distance(a, b) <= allowed


def jaro(a, b, settings, column):
    similarity, agrees = reaching(jellyfish.jaro_similarity(a, b), settings)
    return similarity, agrees and similarity <= settings["upper"] + 1e-9


def winkler(a, b):
    similarity = jellyfish.jaro_similarity(a, b)
    prefix = max(n for n in range(min(len(a), len(b), 4) + 1) if a[:n] == b[:n])
    return similarity + prefix * 0.1 * (1 - similarity) if similarity > 0.7 + 1e-9 else similarity


def smith_waterman(a, b, settings, column):
    table = Counter()
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            skipped = max(table[i - 1, j], table[i, j - 1]) - settings["gap"]
            table[i, j] = max(0, skipped, table[i - 1, j - 1] + (2 if x == y else -1))
    score = max(table.values())
    similarity, agrees = reaching(score / (2 * max(len(a), len(b))), settings)
    if settings["lower"] is not None:
        agrees = score >= settings["lower"]
    return similarity, agrees and (settings["upper"] is None or score <= settings["upper"])


def affine_gap(a, b, settings, column):
    @cache
    def cost(i, j, last):
        ways = [cost(i + 1, j + 1, "") + (a[i] != b[j])] if i < len(a) and j < len(b) else []
        ways += [cost(i + 1, j, "a") + settings["extend" if last == "a" else "open"]] if i < len(a) else []
        ways += [cost(i, j + 1, "b") + settings["extend" if last == "b" else "open"]] if j < len(b) else []
        return min(ways, default=0)

    return reaching(max(1 - cost(0, 0, "") / max(len(a), len(b)), 0), settings)


def key_difference(a, b, settings, column):
    if len(a) != len(b):
        return 0, False
    differing = sum(x != y for x, y in zip(a, b, strict=True))
    return 1 - differing / len(a), differing <= settings["threshold"]


def learned(a, b, settings, column):
    written = f"*/*=0.001 */=0.002 **=0.01 {settings['edits'] or ''}"
    factors = {unquote(edit): float(factor) for edit, factor in (each.split("=") for each in written.split())}

    def factor(x, y):
        lengths = sorted([len(x), len(y)])
        if lengths == [2, 2]:
            return factors["**"] * (x == y[::-1] != y)
        general = factors["*/"] if lengths == [0, 1] else factors["*/*"] if lengths == [1, 1] else 0
        return 1 if x == y else factors.get(f"{x}/{y}", factors.get(f"{y}/{x}", general))

    @cache
    def likelihood(x, y):
        steps = [(i, j) for i in range(3) for j in range(3) if i <= len(x) and j <= len(y) and i + j]
        return sum(factor(x[:i], y[:j]) * likelihood(x[i:], y[j:]) for i, j in steps) if steps else 1

    characters = "".join(set(column))
    information = (
        -sum(math.log2((characters.count(c) + 100 / 26) / (len(characters) + 100)) for c in a + b) / 2
    )
    return reaching(min(max(1 + math.log2(likelihood(a, b)) / information, 0), 1), settings)


def grams(text, settings):
    q = settings["q"]
    padding = [None] * (q - 1) * settings["padding"]
    text = [*padding, *text, *(0 for _ in padding)]
    found = [tuple(text[i : i + q]) for i in range(len(text) - q + 1)] or [tuple(text)]
    return list(enumerate(found)) if settings.get("positional") else found


def qgram(a, b, settings, column):
    one, other = set(grams(a, settings)), set(grams(b, settings))
    return reaching(len(one & other) / len(one | other), settings)


def words(text, settings=None):
    return re.findall(r"[^\W_]+", text) or [text]


def atomic(a, b, settings, column):
    one, other, partners = words(a), words(b), {}

    def place(i, tried):
        for j, word in enumerate(other):
            if j not in tried and (word.startswith(one[i]) or one[i].startswith(word)):
                tried.add(j)
                if j not in partners or place(partners[j], tried):
                    partners[j] = i
                    return True
        return False

    return reaching(2 * sum(place(i, set()) for i in range(len(one))) / (len(one) + len(other)), settings)


def weights(text, split, settings, column):
    having = Counter(token for cell in column if cell for token in set(split(cell, settings)))
    often = {token: math.log(count + 1) for token, count in Counter(split(text, settings)).items()}
    found = {token: weight * math.log(len(column) / having[token]) for token, weight in often.items()}
    found = found if any(found.values()) else often
    return {token: weight / math.hypot(*found.values()) for token, weight in found.items()}


def cosine(split, a, b, settings, column):
    one, other = weights(a, split, settings, column), weights(b, split, settings, column)
    return reaching(sum(weight * other.get(token, 0) for token, weight in one.items()), settings)


def soft_tfidf(a, b, settings, column):
    one, other, total = weights(a, words, settings, column), weights(b, words, settings, column), 0
    for ours, theirs in ((one, other), (other, one)):
        for word, weight in ours.items():
            likeness, their_weight = max((round(winkler(word, w), 12), theirs[w]) for w in theirs)
            total += weight * their_weight * likeness * (likeness >= settings["word_threshold"] - 1e-9)
    return reaching(min(total / 2, 1), settings)


def sounds(coder, a, b, settings, column):
    def codes(text):
        word = re.sub("[^A-Z]", "", anyascii("".join(filter(str.isalpha, text))).upper())
        found = coder(word[::-1] if settings["reverse"] else word) if word else []
        return {code[: settings.get("length")] for code in found if code}

    agrees = a == b or bool(codes(a) & codes(b))
    return float(agrees), agrees


PLAIN = {
    "edit": partial(edits, jellyfish.levenshtein_distance),
    "damerau": partial(edits, jellyfish.damerau_levenshtein_distance),
    "hamming": partial(edits, jellyfish.hamming_distance),
    "key-difference": key_difference,
    "learned": learned,
    "exact": lambda a, b, settings, column: (float(a == b), a == b),
    "jaro": jaro,
    "jaro-winkler": lambda a, b, settings, column: reaching(winkler(a, b), settings),
    "smith-waterman": smith_waterman,
    "affine-gap": affine_gap,
    "qgram": qgram,
    "atomic": atomic,
    "whirl": partial(cosine, words),
    "qgram-tfidf": partial(cosine, grams),
    "soft-tfidf": soft_tfidf,
    "soundex": partial(sounds, lambda word: [jellyfish.soundex(word)]),
    "nysiis": partial(sounds, lambda word: [jellyfish.nysiis(word)]),
    "metaphone": partial(sounds, lambda word: [jellyfish.metaphone(word)]),
    "double-metaphone": partial(sounds, doublemetaphone),
    "onca": partial(sounds, lambda word: [jellyfish.soundex(jellyfish.nysiis(word) or word)]),
}
