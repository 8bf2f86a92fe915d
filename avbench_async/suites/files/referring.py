"""Options such as "All of the above" and "Both A and B", whose meaning depends on their place."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from unicodedata import normalize

_LEAST_QUESTIONS = 3  # that an option must close, to be taken for one that names the others
_BY_LETTER = re.compile(
    r"(?i:\b(?:(?:answer|option|choice)s? \(?[a-z1-9]|both [1-9] and [1-9])\b)"
    r"|\b[A-Ja-j]\)?(?:,| and| or| nor| &) \(?[A-Jb-j]\b"
    # Two letters with a short word of any language between them: "A und B", "A和B".
    r"|(?<![A-Za-z])[A-JАБВ]\)?(?: [^\W\d]{1,4} | ?(?:\+|[^\x00-\x7f]{1,2}) ?)"
    r"\(?[B-JБВГ](?![A-Za-zА-я\d])"
)
_ALL_OR_NONE = (
    r"all|none|both|neither|all[eat]s?|kein\w*|beide\w*|geen|ingen|ingene|inget|begge|båda"
    r"|tou(?:s|te?s?)|aucune?|tod[aoe]s?|tudo|ningun\w|nenhuma?|amb[ao]s|tutt[eio]|nessun\w"
    r"|entramb\w|toate|nici\w+|wszystk\w+|żad\w+|všech\w+|vše|žádn\w+|kaikki|mikään|mind\w*|egyik"
    r"|вс[её]|ни|нет|ничего|оба|ус[іе]|всі|жод\w+|όλ\w+|καν\w+|καμ\w+|hepsi|hiçbiri|semua|tidak"
    r"|tất cả|không"
)
_THE_OTHERS = (
    r"above|these|them|others?|listed|foregoing|preceding|previous|answers?|options|choices"
    r"|oben|obig|genannt|vorherig|antwort|davon|bovenstaand|antwoord|ovan|overstå|ovenstå"
    r"|ci-dessus|précédent|réponse|proposition|anterior|acima|respuesta|resposta|opci|opç|alternativ"
    r"|precedent|sopra|rispost|mai sus|powyż|odpowied|wymienion|uveden|odpověd|edellä|yllä|fenti"
    r"|перечисл|выше|вышепереч|вышеуказ|указан|ответ|вариант|перелічен|відповід|вище|παραπάνω"
    r"|di atas|jawaban|trên|đáp án"
)
_ALL_OTHERS = re.compile(
    r"\b(?:the|all|answers?|options?) (?:above|below|preceding|previous)\W*$"
    r"|\bof the (?:above|below)"
    rf"|^(?:\w+ ){{0,2}}(?:{_ALL_OR_NONE})\b(?: \S+){{0,4}} (?:{_THE_OTHERS})(?![^.]*\d)"
    r"|yukarıdaki|以上(?:[皆都全均]|.{0,4}[皆都均])|^以上|上述|上記|前述|すべて正|いずれ(?:で?も)"
    r"|^위.{0,6}(?:모두|없)|모두 (?:맞|옳|정답|해당)|정답 ?없|ทุกข้อ|ไม่มีข้อ|उपरोक्त|उपर्युक्त|इनमें से"
    r"|ما سبق|ما ذكر|همه موارد|هیچ.?کدام|התשובות|הנ.ל",
    re.IGNORECASE,
)
# These name the others only when they come last: "None" may also be an amount.
_ONE_WORD = re.compile(rf"(?:{_ALL_OR_NONE}|全部|모두)\W*", re.IGNORECASE)


def names_letters(texts: Iterable[str]) -> bool:
    """Say whether any option names another by its letter, as "Both A and B" does."""
    return any(_BY_LETTER.search(normalize("NFKC", text)) for text in texts)


def names_all_others(text: str) -> bool:
    """Say whether an option is like "All of the above" or "None of these"."""
    return bool(_ALL_OTHERS.search(normalize("NFKC", text)))


def movable_count(texts: Sequence[str], closers: Container[str]) -> int:
    """Count the options, from the first on, that mean the same in any order.

    `closers` are more options that must stay last, from `closing_options`.
    """
    count = len(texts)
    while count and (
        (last := texts[count - 1]) in closers or _ONE_WORD.fullmatch(last) or names_all_others(last)
    ):
        count -= 1
    return 0 if names_letters(texts) or any(map(names_all_others, texts[:count])) else count


def closing_options(questions: Iterable[Sequence[str]]) -> set[str]:
    """Find the phrases that end several different lists of options, and never stand elsewhere.

    In a language that the word lists above lack, that is how "All of the above" shows itself.
    """
    closed: dict[str, set[frozenset[str]]] = defaultdict(set)
    elsewhere: set[str] = set()
    for *others, last in questions:
        closed[last].add(frozenset(others))
        elsewhere.update(others)
    return {
        text
        for text, lists in closed.items()
        if len(lists) >= _LEAST_QUESTIONS and text not in elsewhere and not re.search(r"\d", text)
    }
