"""The order of options. A bank whose keys favour one letter is shuffled, so no letter wins it."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import sqrt
from string import ascii_uppercase as LETTERS

from avbench_async.case import Case
from avbench_async.suites.files.options import listed_letters, shuffled_order
from avbench_async.suites.files.referring import closing_options, movable_count

# How far a letter must be above what guessing earns: in questions, as a share of them, and in
# standard deviations. A bank that is near even keeps its order, and so its stored answers.
_LEAST_EXCESS, _LEAST_SHARE, _LEAST_DEVIATIONS = 2.5, 0.03, 2
_MARKER = re.compile(r"(?<!\S)\(?([A-Za-z])(?:\)|[.:] ) *")
_AFTER_OPTION = re.compile(r"[,;.?]?(?: or)?\s*\Z")

Span = tuple[int, int]


def balance_letters(
    cases: list[Case], keyed: Container[int], shuffles: bool | None
) -> Iterator[str]:
    """Shuffle the options in `cases`, and yield what the user should know of that.

    With `shuffles` None, they are shuffled only if the keys favour a letter. A prompt that lists
    its options itself is changed only if its index is in `keyed`.
    """
    lettered = {
        at: case
        for at, case in enumerate(cases)
        if (case.checks.choice or case.checks.fields) and _lettered(case)[0]
        if case.choices or listed_letters(case.prompt)
    }
    letter = _favoured_letter(lettered.values())
    unmoved = list(lettered.values())
    if shuffles or (letter and shuffles is None):
        spans = {
            at: _listed_spans(case) if at in keyed and not case.choices else []
            for at, case in lettered.items()
        }
        options = {
            at: case.choices or [case.prompt[start:end] for start, end in spans[at]]
            for at, case in lettered.items()
        }
        closers, unmoved = closing_options(filter(None, options.values())), []
        for at, case in lettered.items():
            count = movable_count(options[at], closers)
            if count > 1:
                cases[at] = _shuffled(case, options[at], spans[at], count)
            if count < 2 or set(_lettered(case)[1]).isdisjoint(LETTERS[:count]):
                unmoved.append(case)
        if letter and len(unmoved) < len(lettered):
            yield f"its keys favour {letter}, so the options are shuffled, alike on every run."
    if letter and (stays := _favoured_letter(unmoved)):
        count = sum(stays in _lettered(case)[1] for case in unmoved)
        yield (
            f"a model that always says {stays} passes {count:,} of its {len(lettered):,} "
            "questions with options, since those keep their order. Spread their keys."
        )


def _favoured_letter(cases: Iterable[Case]) -> str | None:
    """Find a letter that is right clearly more often than guessing would be."""
    right: Counter[str] = Counter()
    shapes: Counter[tuple[int, int]] = Counter()
    for case in cases:
        letters, key = _lettered(case)
        right.update(key)
        shapes[len(letters), len(key)] += 1
    for letter, count in right.most_common():
        chances = [
            (n, keys / size) for (size, keys), n in shapes.items() if letter in LETTERS[:size]
        ]
        excess = count - sum(n * chance for n, chance in chances)
        deviation = sqrt(sum(n * chance * (1 - chance) for n, chance in chances))
        if excess > max(
            _LEAST_EXCESS, _LEAST_SHARE * shapes.total(), _LEAST_DEVIATIONS * deviation
        ):
            return letter
    return None


def with_rotation(cases: Sequence[Case]) -> list[Case]:
    """Mark for rotation each case whose options mean the same in any order."""
    closers = closing_options(case.choices for case in cases if case.choices)
    return [
        replace(case, rotate=True)
        if case.choices and movable_count(case.choices, closers) == len(case.choices)
        else case
        for case in cases
    ]


def _lettered(case: Case) -> tuple[Sequence[str], Sequence[str]]:
    """Return the letters of the case's options and the right ones; both empty if it has none."""
    checks = case.checks
    letters: tuple[str, ...] = ()
    key: Sequence[str] = ()
    if checks.choice:
        letters, key = checks.choice.options, (checks.choice.answer,)
    elif len(checks.fields) == 1 and checks.fields[0].kind == "set":
        letters, key = checks.fields[0].options or (), checks.fields[0].answer
    return (letters, key) if letters == tuple(LETTERS[: len(letters)]) else ((), ())


def _shuffled(case: Case, texts: Sequence[str], spans: list[Span], count: int) -> Case:
    """Shuffle the first `count` options, in `case.choices` or at `spans` of its prompt."""
    seed = "".join(filter(None, (case.prompt, case.context, case.image)))
    order = shuffled_order(texts[:count], seed) + list(range(count, len(texts)))
    prompt, reference = case.prompt, case.reference
    if spans:
        for (start, end), at in reversed(list(zip(spans, order, strict=True))):
            prompt = prompt[:start] + texts[at] + prompt[end:]
    if spans or re.search(rf"\b[A-{LETTERS[len(texts) - 1]}]\b", reference or ""):
        # A judge reads the reference, and the letters in it would now be wrong.
        reference = "; ".join(texts[LETTERS.index(letter)] for letter in _lettered(case)[1])
    return replace(case.reordered(order), prompt=prompt, reference=reference)


def _listed_spans(case: Case) -> list[Span]:
    """Find each option's text in a prompt that lists them itself. Empty unless that is clear."""
    prompt, letters = case.prompt, "".join(_lettered(case)[0])
    markers = list(_MARKER.finditer(prompt))[-len(letters) :]
    if "".join(marker[1] for marker in markers).upper() != letters:
        return []
    last, _, after = prompt[markers[-1].end() :].partition("\n")
    is_inline = "\n" not in prompt[markers[0].start() : markers[-1].start()]
    # The last option may run on to the next line, or be followed by an instruction on its own.
    if after.lstrip(" \t")[:1].islower() or (is_inline and re.search(r"[.?!] +\S", last)):
        return []
    bounds = [(one.end(), following.start()) for one, following in pairwise(markers)]
    spans = []
    for start, end in [*bounds, (markers[-1].end(), markers[-1].end() + len(last))]:
        text = _AFTER_OPTION.sub("", prompt[start:end], count=1)
        if not text or "\n" in text:
            return []
        spans.append((start, start + len(text)))
    return spans
