"""Find the options of a choice in a text: by letter, by wording, or GO against NO-GO."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase as LETTERS

from avbench_async.quantities.markup import clean
from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.statements import Statement
from avbench_async.scoring.extract.words import content_words, spoken_forms

OTHERS = "…"  # stands for further guesses that are not options
TICKS = re.compile("[✅✓✔☑]")

_LETTERED = re.compile(r"(?:(?<!\S)\(?|\()([A-Za-z])[).:] +")
# A sign is part of an option: `-5 °C` is not `5 °C`.
_WORD = re.compile(r"(?:(?<![\w)])-|[<>] ?)?\d+(?:\.\d+)?|[^\W\d_]+")
# Where two options differ only by a symbol, as `ISA + 10` and `ISA - 10` do, every symbol counts.
_WORD_OR_SYMBOL = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+|[^\w\s.,;:'\"()]")
_SYNONYMS = {
    "true": ["yes"],
    "false": ["no"],
    "yes": ["true"],
    "no": ["false"],
    "nogo": ["do not go", "don't go", "should not go", "cannot go", "not a go", "not go"],
    "insufficientdata": ["insufficient information", "not enough data", "not enough information"],
}
_HEDGE = re.compile(
    r"[\s)]*+(?:[/,&]|,? ?\(?(?:or|and|vs\.?|versus))[\s(]*+"
    rf"(?:(?:{cues.MAYBE}|an?|the) )*\(?",
    re.I,
)
_MORE_IN_BRACKET = re.compile(
    r" ?(?:[,/;]|or\b|and\b)(?! (?:which|as|since|because)\b)[^()]*\)|\),? (?:or|and) \("
)
_ARTICLE_BEFORE = re.compile(
    r" (?!(?:is|or|and|because|since|as|would|seems|was|but|if)\b)[a-z0-9]"
)
_PRONOUN_BEFORE = re.compile(r" (?!(?:is|or|and|because|since)\b)[a-z]")
_NOT_A_LETTER = re.compile(r"(?:\d ?°? ?|°|\w')$")
_LETTER_NOUN = re.compile(r"\b(?:class|category|taxiway|point) $", re.I)
_DECISION_GO = re.compile(r"(?:\ba|good to|safe to|can|may|is|it's) $|^\W*$|[:=/] ?$| or $")
_OPTION_LIST = re.compile(
    r"(?<![^\s*])(?<![✅✓✔☑] )\(?[Aa][).:] [^\n]*+(?:\s*\n[-* ]*\(?[B-Zb-z][).:][^\n]*+)++"
)


@dataclass(slots=True)
class Pick:
    """An option that a text names at `start:end`. More than one is a hedge."""

    options: list[str]
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Options:
    """The options of one choice, and every way to write each."""

    pattern: re.Pattern[str]
    by_key: dict[str, str]
    lettered: bool  # whether the question lists them under letters
    token: re.Pattern[str]  # what counts in the spelling of an option

    def named(self, text: str) -> str | None:
        """The option that the whole of `text` names."""
        return self.by_key.get(key_of(text, self.token))

    def picks(self, text: str) -> list[Pick]:
        """The options named in `text`, in order."""
        picks: list[Pick] = []
        for found in self.pattern.finditer(text):
            start, end = found.span()
            option, before = self.named(found[0]), text[max(0, start - 20) : start]
            if option is None or self._is_another_word(found[0], before, text[end : end + 12]):
                continue
            gap = text[picks[-1].end : start] if picks else ""
            repeated = picks and picks[-1].options == [option] and len(gap) < 8
            if picks and (repeated or _HEDGE.fullmatch(gap)):
                picks[-1].options += [] if option in picks[-1].options else [option]
                picks[-1].end = end
            else:
                picks.append(Pick([option], start, end))
            if len(picks) > 1 and _is_bracket_of_guesses(picks[-2], picks[-1], text):
                guesses = picks.pop()
                picks[-1].options += guesses.options
            if option.endswith(")") and _MORE_IN_BRACKET.match(text, end, end + 200):
                picks[-1].options.append(OTHERS)
        return [pick for pick in picks if not _names_the_question(pick, text)]

    def contradiction(self, pick: Pick, text: str, statement: Statement, prompt: str) -> list[str]:
        """The other option whose wording follows the letter that `pick` found in `text`."""
        if not self.lettered or pick.end - pick.start > 1:
            return []
        after, following = text[pick.end :].strip(" ).:-("), statement.following
        if not after and following and not following.listed:
            after = following.text
        # `B) Elevator`, or `B. The elevator controls yaw.`
        other = self.named(_without_article(after)) if len(key_of(after)) > 1 else None
        if other is None and after:
            other = self._answers_question(after[:200], prompt)
        return [other] if other and other not in pick.options else []

    def _answers_question(self, text: str, prompt: str) -> str | None:
        """The one option in a sentence whose other words only repeat the question."""
        picks = self.picks(text)
        if len(picks) != 1 or picks[0].end - picks[0].start == 1:
            return None
        said = content_words(f"{text[: picks[0].start]} {text[picks[0].end :]}")
        question = content_words(prompt[-2000:].rpartition("?")[0])
        return picks[0].options[0] if len(said) > 1 and said <= question else None

    def without_list(self, reply: str) -> str:
        """The reply without its copies of the list of options."""
        return _OPTION_LIST.sub(self._unless_copied, reply) if self.lettered else reply

    def _unless_copied(self, found: re.Match[str]) -> str:
        *entries, _ = (_LETTERED.sub("", line, count=1) for line in found[0].split("\n") if line)
        marked = "**" in found[0] or TICKS.search(found[0])
        copied = all(self.named(_without_article(entry)) for entry in entries)
        return "" if copied and not marked else found[0]

    def _is_another_word(self, word: str, before: str, after: str) -> bool:
        """The article `a`, the `C` of `15 °C`, and the `go` of `let us go through it`."""
        if word in ("go", "Go"):
            moves = re.match(r"[ -](?:through|over|around|with|to|back|up|down)", after)
            return bool(moves or not _DECISION_GO.search(before))
        is_synonym = word.lower() in ("true", "false") and self.named(word) in ("Yes", "No")
        if is_synonym or word.lower() == "no":  # `true north`, `no tower`
            return bool(_ARTICLE_BEFORE.match(after))
        if len(word) != 1 or not word.isalpha():
            return False
        if _NOT_A_LETTER.search(before) or re.match(r"[-'.]\w|\d", after):
            return True
        if _LETTER_NOUN.search(before):  # `Class E` is an answer only if letters are not labels.
            return self.lettered
        if word.islower():
            return bool(after.strip(". ")) and after[0] != ")"
        if word == "I":
            return bool(_PRONOUN_BEFORE.match(after))
        opens = not before.strip() or before.endswith(": ")
        return word == "A" and opens and bool(_ARTICLE_BEFORE.match(after))


def _is_bracket_of_guesses(first: Pick, second: Pick, text: str) -> bool:
    """`B (C, D)`."""
    in_brackets = text[first.end : second.start] == " (" and text.startswith(")", second.end)
    return in_brackets and len(second.options) > 1


def _names_the_question(pick: Pick, text: str) -> bool:
    """The first two options in `GO/NO-GO decision: GO`."""
    after = text[pick.end : pick.end + 9]
    return len(pick.options) > 1 and bool(re.match(r"\)?:| (?i:decision|call)", after))


def _without_article(text: str) -> str:
    return re.sub(r"^(?i:an?|the) (?=\w)", "", text)


def key_of(text: str, token: re.Pattern[str] = _WORD) -> str:
    """The letters, digits and signs of `text`, by which two spellings are compared."""
    return "".join(token.findall(text.lower())).replace(" ", "") or text


def index_options(options: tuple[str, ...], prompt: str, choices: tuple[str, ...] = ()) -> Options:
    """`choices` are the texts under the letters. Without them, the prompt may list them."""
    if choices:
        return _index(options, tuple(zip(LETTERS, map(clean, choices), strict=False)))
    return _index(options, _lettered(prompt) if "GO" not in options else ())


@lru_cache(maxsize=256)
def _lettered(prompt: str) -> tuple[tuple[str, str], ...]:
    """Each letter and its text, from `A) altimeter B) airspeed indicator`."""
    parts = _LETTERED.split(clean(prompt))
    texts: dict[str, str] = {}
    for letter, text in zip(map(str.upper, parts[1::2]), parts[2::2], strict=True):
        if letter == "A" or chr(ord(letter) - 1) in texts:
            texts[letter] = re.split(r"\n|[.?] ", text)[0].strip(" ,;.").removesuffix(" or")
    return tuple(texts.items()) if len(texts) > 1 else ()


@lru_cache(maxsize=256)
def _index(options: tuple[str, ...], lettered: tuple[tuple[str, str], ...]) -> Options:
    texts = {text for _, text in lettered} or set(map(clean, options))
    token = _WORD if len(set(map(key_of, texts))) == len(texts) else _WORD_OR_SYMBOL
    spellings: dict[str, str] = {}
    is_lettered = False
    for option in options:
        plain = clean(option)
        key, own = key_of(plain, token), _LETTERED.match(plain)
        pairs = [(own[1], plain[own.end() :])] if own else []
        pairs += [pair for pair in lettered if any(key == key_of(text, token) for text in pair)]
        is_lettered |= bool(pairs)
        spoken = [] if pairs or len(plain) > 1 else spoken_forms(plain)  # airspace Golf
        for text in [*(text for pair in pairs for text in pair), *_SYNONYMS.get(key, []), *spoken]:
            spellings.setdefault(_without_article(text), option)
    spellings = {text: option for text, option in spellings.items() if text not in options}
    spellings |= {clean(option): option for option in options}
    # `5 mW` and `5 MW` cannot be told apart in every reply, so only their letters choose them.
    alike = Counter(key_of(text, token) for text in texts)
    spellings = {t: o for t, o in spellings.items() if t == o or alike[key_of(t, token)] < 2}
    longest_first = sorted(filter(None, spellings), key=len, reverse=True)
    forms = [
        r"[\W_]{0,3}".join(map(re.escape, token.findall(text))) or re.escape(text)
        for text in longest_first
    ]
    pattern = re.compile(rf"(?<!\w)(?<!\d\.)(?!(?<=\W-)\d)(?:{'|'.join(forms)})(?!\w|\.\d)", re.I)
    by_key = {key_of(text, token): option for text, option in spellings.items()}
    return Options(pattern, by_key, is_lettered, token)
