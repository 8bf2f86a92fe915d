"""A term: words that the reply must use, and neither deny nor offer as one guess of several."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

from avbench_async.quantities.markup import BOX, clean
from avbench_async.scoring.extract.found import STATED, Found, Labels
from avbench_async.scoring.extract.sentence import Sentence, listed_items, read_sentence
from avbench_async.scoring.extract.words import spoken_forms, stem
from avbench_async.scoring.kinds.outcome import CUT_OFF, outcome_of
from avbench_async.scoring.score import CheckOutcome

Term = str | tuple[str, ...]

_MOST_USES = 50  # of one term. Judging a use can take a pass over the whole reply.
_ARTICLES = ("a", "an", "the")
# A capital A inside a term is a name, as in `Class A airspace`.
_ARTICLE = re.compile(r"(?:^A|(?<!\S)(?:a|(?i:an|the))) (?=\w)")


def alternatives(term: Term) -> tuple[str, ...]:
    """List the wordings of a term, any one of which will do."""
    return (term,) if isinstance(term, str) else term


def describe_term(term: Term) -> str:
    """Write a term for a report, such as `center of gravity or CG`. A long list is cut short."""
    if isinstance(term, str):
        return term
    return " or ".join(term[:4]) + (f" or {len(term) - 4} more" if len(term) > 4 else "")


def grade_term(term: Term, found: Found, terms: Sequence[Term], truncated: bool) -> CheckOutcome:
    """A term passes at its first use that is neither denied nor a guess."""
    sentences = found.sentences or []
    used, reason = None, CUT_OFF if truncated else "the term is not in the answer"
    for wording, text, denied in islice(_uses(term, sentences), _MOST_USES):
        used = Labels([wording], wording, found.terms_rule, STATED)
        if denied:
            reason = "the answer denies the term"
        elif _is_guess(text, sentences, terms):
            reason = "the term is one of several guesses"
        else:
            reason = ""
            break
    return outcome_of("term", describe_term(term), used, reason)


def _uses(term: Term, sentences: list[str]) -> Iterator[tuple[str, str, bool]]:
    """Each use of the term: its wording, its sentence, and whether it is denied there."""
    for text in dict.fromkeys(sentences):
        sentence = read_sentence(text)
        for wording in alternatives(term):
            for key in _term_keys(wording):
                if key[:2] in sentence.joined:
                    for start, end in _occurrences(key, sentence):
                        yield wording, text, sentence.denies(start, end)


@lru_cache(maxsize=4096)
def _term_keys(wording: str) -> tuple[str, ...]:
    """Run a term's stems together, without articles. `head wind` and `headwind` are then alike.

    The other keys are for the term written as one word, and for a code as it is spoken.
    """
    term = read_sentence(_ARTICLE.sub("", clean(wording).replace(BOX, "")))
    spoken = [read_sentence(form).joined for form in spoken_forms(wording)]
    return tuple(filter(None, dict.fromkeys([term.joined, stem("".join(term.words)), *spoken])))


def _occurrences(key: str, sentence: Sentence) -> Iterator[tuple[int, int]]:
    words, stems = sentence.words, sentence.stems
    for start, first in enumerate(stems):
        if not first or first[0] != key[0]:
            continue
        stemmed = spelled = ""
        for end in range(start, min(len(stems), start + 24)):
            in_brackets = words[end - 1 : end + 2 : 2] == ["(", ")"] and end > start
            if in_brackets and not key.startswith(stemmed + stems[end]):
                continue  # `freezing (supercooled) rain`
            is_article = end > start and words[end] in _ARTICLES and key != stemmed + stems[end]
            if is_article and not key.startswith("".join([stemmed, *stems[end : end + 2]])):
                continue  # `lower the nose`
            stemmed, spelled = stemmed + stems[end], spelled + words[end]
            if key in (stemmed, stem(spelled)):
                yield start, end + 1
                break
            if not key.startswith(stemmed):
                break


def _is_guess(text: str, sentences: list[str], terms: Sequence[Term]) -> bool:
    """Whether the sentence offers a choice of things, some of which were not asked for."""
    items, unsure = listed_items(text, sentences)
    keys = [key for term in terms for wording in alternatives(term) for key in _term_keys(wording)]
    # In `dust or sand whirls`, the last item's noun belongs to the first too.
    noun = "".join(read_sentence(items[-1]).stems[1:]) if items else ""
    joined = [read_sentence(item).joined for item in items]
    asked = [any(key in (item if key in noun else item + noun) for key in keys) for item in joined]
    return asked.count(False) > (0 if unsure else len(terms) + 2)
