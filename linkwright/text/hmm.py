"""The hidden Markov model that splits names and addresses (Churches, Christen, Lim and Zhu, 2002).

Each word gets a tag from look-up tables and its shape, and the Viterbi algorithm turns the tags into labels
such as "surname". The model sees only tags and commas. So Python tags each distinct word once, and each
distinct sequence of tags is decoded once, however many values have it.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit

from linkwright.tables.cells import TEXT, concatenated, text

# Additive smoothing. A word of an unexpected tag is far likelier than parts in an order never seen.
_EMISSION_PSEUDO_COUNT = 0.02
_UNSEEN_TRANSITION = 1e-9


class LabelledWord(NamedTuple):
    text: str
    label: str
    after_comma: bool = False


Example = Sequence[LabelledWord]


class _State(NamedTuple):
    label: str
    is_first: bool  # Whether the word begins its part,
    is_last: bool  # and whether it ends it.
    seen: frozenset[str]  # The remembered parts that have occurred so far.


_BOUNDARY = _State("", True, True, frozenset())  # Before the first word and after the last. It is state 0.


@dataclass(frozen=True)
class Parsed:
    """The words of some values, one value after another, with their labels."""

    vocabulary: pa.Array  # The distinct words.
    words: np.ndarray  # Each word's place in the vocabulary.
    lines: np.ndarray  # For each word, a number that rises at every comma.
    starts: np.ndarray  # Where each value's words start, followed by where the last one's end.
    labels: np.ndarray  # Each word's place in `label_names`.
    label_names: list[str]

    def labelled(self, *labels: str) -> np.ndarray:
        """Return which words have one of these labels."""
        return np.isin(self.label_names, labels)[self.labels]

    def respelt(self, change: Callable[[pa.Array], pa.Array]) -> "Parsed":
        """Return the same with `change` applied to the distinct words."""
        return replace(self, vocabulary=change(self.vocabulary))

    def joined(self, chosen: np.ndarray, *, commas: bool = False) -> pa.Array:
        """Return each value's `chosen` words as one text, if asked with the commas that were between them."""
        chosen = chosen & (pc.binary_length(self.vocabulary).to_numpy() > 0)[self.words]
        starts = _starts_among(chosen, self.starts)
        words = self.vocabulary.take(self.words[chosen])
        if commas:
            ends_line = np.diff(self.lines[chosen], append=0) > 0
            ends_line[starts[starts > 0] - 1] = False
            words = pc.if_else(ends_line, concatenated(words, ","), words)
        return pc.binary_join(pa.LargeListArray.from_arrays(starts, words), text(" "))


@dataclass(frozen=True)
class Standardiser:
    tag_of: Callable[[str], str]
    tags: dict[str, int]  # Each tag's column in `emissions`. The last column is for any other tag.
    label_names: list[str]
    label_of_state: np.ndarray
    transitions: np.ndarray  # log P(comma, next state | state), of shape (2, states, next states).
    emissions: np.ndarray  # log P(tag | state), of shape (states, tags + 1).

    @classmethod
    def train(
        cls, examples: Iterable[Example], tag_of: Callable[[str], str], remembered: Mapping[str, str]
    ) -> "Standardiser":
        """Count the tables from parsed examples. To teach the model more, add corrected examples to them.

        A state knows which parts came before it, and `remembered` gives the part of each label that counts.
        So once an address has had its house number, a later number is taken for something else.
        """
        states, cached_tag_of = {_BOUNDARY: 0}, cache(tag_of)
        moves: Counter[tuple[int, int, int]] = Counter()
        tagged: Counter[tuple[int, str]] = Counter()
        for example, count in Counter(map(tuple, examples)).items():
            path = [states.setdefault(state, len(states)) for state in _states_of(example, remembered)]
            commas = [False, *(word.after_comma for word in example[1:]), False]
            for comma, (state, following) in zip(commas, pairwise([0, *path, 0]), strict=True):
                moves[int(comma), state, following] += count
            for state, word in zip(path, example, strict=True):
                tagged[state, cached_tag_of(word.text)] += count

        tags = {tag: column for column, tag in enumerate(sorted({tag for _, tag in tagged}))}
        label_names = sorted({state.label for state in states})
        label_of_state = np.array([label_names.index(state.label) for state in states], np.uint8)
        transitions = np.zeros((2, len(states), len(states)))
        for move, count in moves.items():
            transitions[move] = count
        transitions /= transitions.sum(axis=(0, 2), keepdims=True)

        # States that differ only in what they remember share their emissions.
        position = np.array([2 * state.is_first + state.is_last for state in states])
        counts = np.full((len(label_names), 4, len(tags) + 1), _EMISSION_PSEUDO_COUNT)
        for (state, tag), count in tagged.items():
            counts[label_of_state[state], position[state], tags[tag]] += count
        emissions = (counts / counts.sum(axis=2, keepdims=True))[label_of_state, position]
        log_transitions = np.log(transitions + _UNSEEN_TRANSITION)
        return cls(tag_of, tags, label_names, label_of_state, log_transitions, np.log(emissions))

    def parse(self, values: pa.Array) -> Parsed:
        """Label the words of each value. Words are parted by white space and commas."""
        words, lines, starts = _words_of(values)
        distinct = words.dictionary_encode()
        codes = distinct.indices.to_numpy()
        tags = [self.tags.get(self.tag_of(word), len(self.tags)) for word in distinct.dictionary.to_pylist()]
        after_comma = np.diff(lines, prepend=-1) > 0
        observed = 2 * np.array(tags, np.uint8)[codes] + after_comma

        buffers = [None, pa.py_buffer(starts), pa.py_buffer(observed)]
        sequences = pa.Array.from_buffers(pa.large_binary(), len(values), buffers).dictionary_encode()
        decoded = [self._labels(sequence) for sequence in sequences.dictionary.to_pylist()]
        of_values = pa.array(decoded, pa.large_binary()).take(sequences.indices)
        labels = np.frombuffer(of_values.buffers()[2] or b"", np.uint8)[: len(codes)]
        return Parsed(distinct.dictionary, codes, lines, starts, labels, self.label_names)

    def _labels(self, sequence: bytes) -> bytes:
        """Return a byte for each word's label, given one that is twice its tag, plus 1 after a comma."""
        tags, after_comma = np.divmod(np.frombuffer(sequence, np.uint8), 2)
        return self.label_of_state[viterbi(self.transitions, self.emissions, tags, after_comma)].tobytes()


def _states_of(example: Example, remembered: Mapping[str, str]) -> list[_State]:
    labels = ["", *(word.label for word in example), ""]
    states, seen = [], frozenset[str]()
    for before, label, after in zip(labels, labels[1:], labels[2:], strict=False):
        if label in remembered:
            seen |= {remembered[label]}
        states.append(_State(label, label != before, label != after, seen))
    return states


def _words_of(values: pa.Array) -> tuple[pa.Array, np.ndarray, np.ndarray]:
    """Return all the words, the number of each one's line, and where each value's words start."""
    lines = pc.split_pattern(values.cast(TEXT), ",")
    by_line = pc.utf8_split_whitespace(lines.flatten())
    words = by_line.flatten()
    is_word = pc.binary_length(words).to_numpy() > 0
    line_numbers = pc.list_parent_indices(by_line).to_numpy()
    starts = by_line.offsets.to_numpy()[lines.offsets.to_numpy()]
    return words.filter(is_word), line_numbers[is_word], _starts_among(is_word, starts)


def _starts_among(kept: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Return where each value's words start once only the `kept` words are left."""
    return np.r_[0, np.cumsum(kept)][starts]


@njit(cache=True, nogil=True)
def viterbi(
    transitions: np.ndarray, emissions: np.ndarray, tags: np.ndarray, after_comma: np.ndarray
) -> np.ndarray:
    """Return the likeliest state of each word, on a path that leaves state 0 and ends by returning to it."""
    words, states = len(tags), len(emissions)
    best = np.full((words + 1, states), -np.inf)
    previous = np.zeros((words + 1, states), np.int16)
    best[0, 0] = 0
    for word in range(words):
        comma = after_comma[word] if word else 0
        # The best state can go anywhere with at least this score, so those below it lead nowhere.
        hopeless = best[word].max() + np.log(_UNSEEN_TRANSITION)
        for before in range(states):
            if best[word, before] < hopeless:
                continue
            for state in range(1, states):
                score = best[word, before] + transitions[comma, before, state] + emissions[state, tags[word]]
                if score > best[word + 1, state]:
                    best[word + 1, state], previous[word + 1, state] = score, before

    last = 0
    for state in range(states):
        if best[words, state] + transitions[0, state, 0] > best[words, last] + transitions[0, last, 0]:
            last = state
    path = np.empty(words, np.int64)
    for word in range(words, 0, -1):
        path[word - 1] = last
        last = previous[word, last]
    return path
