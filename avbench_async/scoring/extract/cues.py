"""The English words that mark an answer, a correction, a denial or a guess.

Numbers, choices, fields and terms are all read with these. Each word has an example in
tests/scoring/forms.txt.
"""

import re


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.I)


# Announcing the answer: `Answer:`, `the final result is`.
ANSWER = _pattern(
    r"\b(?=[afi])(?<!wrong )(?<!incorrect )(?<!previous )(?<!initial )(?<!first )"
    r"(?!answer (?:for an?|for other|depends)\b)"
    r"(?<!to )(?:I(?:'ll| will) go with"
    r"|(?:(?:final_)?answers?|ans|final (?:result|value|figure)s?|final(?=:))\b"
    r"(?:[^.:=]{0,40}?(?:[:=→]|\b(?:is|are|be|remains)\b)| -(?= )|$|(?= -?\d)))"
)
# These announce a choice, but not a number.
DECISION = _pattern(
    r"\b(?:decision|verdict|recommendation|conclusion|call|^choice"
    r"|(?:correct|best|right|my) (?:choice|option|one))\b(?: \([^()]*\))?(?: ?[:=→-]| is| would be)"
    r"|\bI(?:'d| would| will)? (?:choose|pick|select|go with)"
)
AFFIRMED_AFTER = _pattern(
    r"\)?[ :(-]*+(?:(?:is|would be) (?:the )?(?:correct|right|best|answer)|correct\b)"
)

# Ruling a value out.
_WRONG = r"wrong|incorrect|not (?:right|correct)|ruled out"
_INSTEAD = r"never|neither|nor|instead of|rather than"
DENIED_BEFORE = _pattern(
    rf"(?:n't|\b(?:not|{_INSTEAD}|anything but|rules? out|eliminates?|well (?:over|under)"
    r"|(?<!no )(?<!not )(?:more|less|greater) than))"
    r"(?: (?:be|equal|to|the|an?|about|exactly|take|use|think|believe|it|it's|is|answer"
    r"|option|choice|choose|pick))* \(?$|\bwhether\b[^,;:]*$"
)
DENIED_AFTER = _pattern(
    rf"\)?(?:(?:, which)? (?:is|are|was|would be) (?:{_WRONG}|not (?:the|it)\b)"
    rf"|[ :-]++(?:{_WRONG}))"
)
# A term may be a verb, so more words deny it. These match words joined by single spaces.
TERM_DENIED_BEFORE = re.compile(
    r"(?:^| )(?:(?:not|\w+n't|cannot|never)"
    r"(?! (?:only|just|merely|hesitate|fail|forget))"
    r"(?: (?!but|because|and|so|it|is|you|we|they|when|if|since|unless|until|before|after"
    r"|than|\w+ing\b)\w+){0,3}"
    rf"|(?:no|non|{_INSTEAD}|without|unlike|confused with|mistaken for)"
    r"(?: (?:risk|danger|chance|sign) of)?(?: (?:an?|the|any))?"
    r"|(?:no|without)(?: \w+){1,2} n?or(?: an?| the)?|no longer)$"
)
TERM_DENIED_AFTER = re.compile(
    r"(?:(?:is|are|was|does|do|did|will|would|can|should|must) not|\w+n't|cannot|(?:\w+ )?never)"
    r"(?: (?:be|the|an?))* (?:occur|happen|form|develop|exist|appl|answer|cause|correct|right|it\b"
    r"|possible|present|involved|used|danger|risk|likely|factor|issue|problem|reason|required"
    rf"|needed|result)|(?:is|are|would be) (?:{_WRONG}|impossible|unlikely)"
)
NO_VALUE = _pattern(r"\b(?:n/a|unknown|cannot be determined)\b")

# Offering more than one answer.
MAYBE = r"maybe|perhaps|possibly"
_COULD_BE = r"(?:could|might|may)(?: \w+){0,3} be"
ALTERNATIVE_BEFORE = _pattern(
    rf"\b(?:or|{MAYBE}|alternatively|otherwise|{_COULD_BE})[,:]?"
    r"(?: (?:it|it's|is|even|about|around|the|answer|option))* \(?$"
)
ALTERNATIVE_AFTER = _pattern(r" (?:is also |is possible|could also )")
UNSURE = _pattern(
    rf"\b(?:either|{MAYBE}|(?:could|might|may) be|(?:one|any) of (?:these|the following)"
    r"|possibilities|guess|not sure)\b"
)

# Speaking of a value without giving it as the answer.
REMARK_OPENER = r",? (?:because|since|as|which)\b|, (?:but )?not\b"  # `0421, as assigned`
HYPOTHETICAL = _pattern(
    r"\b(?:typically|usually|normally|common(?:ly)?|mistakenly|incorrectly|wrongly|forg[eo]t\w*"
    r"|initially|at first|originally|earlier|previously|tempting|would have)\b"
)
SUPPOSED_BEFORE = _pattern(
    r"\b(?:would|at first|initially|seems?|looks? like|tempting|unless"
    r"|(?:although|while|whereas|because|since)(?!.*,))\b[^;]*$"
)
SUPPOSED_AFTER = _pattern(r"\)?,? (?:only )?(?:if|would|requires?|needs?|means)\b")

# Changing the answer. An admission of error is a correction. A word of doubt is one only if a new
# answer follows it: `Actually, it is 39`, but not `Actually, many pilots carry 45`.
_WITHDRAWAL = (
    r"(?:scratch|ignore|disregard) (?:that|the above|my (?:\w+ )?answer)(?=[.,;:!]| -|$)"
    r"|i take that back"
    rf"|(?:(?:my|that|this) (?:\w+ )?answer|the answer above) (?:is|was) (?:{_WRONG})(?! only| if)"
)
_ADMISSION = (
    r"(?:correction|oops|whoops|actually,? no|my (?:mistake|bad))(?=[:,.!]| -|$)"
    r"|(?:let me|i need to) (?:correct|redo|fix|re-?c(?:alc|omp|ons))"
    r"|i (?:made an? (?:\w+ )?(?:mistake|error)|mis|was wrong|forgot(?! to (?:mention|say)))"
    rf"|(?:that|this) (?:doesn't|does not) (?:look|seem) right|{_WITHDRAWAL}"
)
_DOUBT = (
    r"wait(?=\W*$|\W\W| no)|no(?=[,:!]| -| wait)|actually|sorry|apologies|rather(?! than)|hold on"
    r"|on second thought|on reflection|(?:edit|update|corrected|revised|make that|i meant?)\b"
)
_PAUSE = r"(?:(?:but|and|or|oh|hmm+|ah|however)\W{1,3})?"
_VALUE = r"(?:about |approximately |option )?[-(~]?(?:\d|(?-i:[A-Z])(?!(?-i: [a-z]|[a-z'])))"
# `The answer is reasonable` comments on an answer, and gives none.
COMMENT = _pattern(r" ?(?:quite|very|as|in the|based|correct|reasonable|rounded|approximate)\b")
_FEW_WORDS = rf"(?!{COMMENT.pattern})(?:\S++ ?){{1,3}}$"
_NEW_ANSWER = (
    rf"{_VALUE}(?!.* is (?:an?|{_WRONG})\b)"
    r"|(?!(?:in|on|at|if|for|when) )"
    rf".*(?:\b(?:it's|it is|should be|that's|that makes|answer is|answer:)|=) {_VALUE}"
    rf"|(?:it's|it is|it should be) {_FEW_WORDS}"
)
# A new sentence starts at one of these, even after a comma.
CORRECTION_OPENER = rf"(?i:{_PAUSE}(?:{_ADMISSION}|{_DOUBT}))"
CORRECTION_OPENERS = _pattern(rf"^(?:{CORRECTION_OPENER}\b\W{{0,3}})++")

# The opening of a check of the answer. `Check the limit:` is a step of the working.
_CHECK = (
    r"to (?:check|verify|confirm)|verification|(?:sanity|quick|double)[ -]check"
    r"|(?:let(?:'s| us| me)|we can) (?:verify|double-check)"
    r"|(?:let(?:'s| us| me) |we can )?(?:check|verify)(?:ing)?"
    r"(?: this| (?:our|my|the) (?:work|answer|result))?(?=\W*(?::|$))"
)

# The part that a sentence plays, by its opening words. The name of the group is its role.
ROLE = _pattern(
    rf"\W{{0,4}}{_PAUSE}(?:"
    rf"(?P<correction>(?:(?:{_DOUBT})\W{{1,3}})*(?:{_ADMISSION})"
    rf"|(?:(?:{_DOUBT})\W{{1,3}})++(?:{_NEW_ANSWER})"
    r"|(?:(?:wait|no(?!, (?:i|we)\b)|hold on)\W{1,3})++(?:$|i\b|let me|we\b)"
    r"(?![\w -]{0,20}(?:check|verify))"
    rf"|(?:that should (?:be|read)|i change my answer to) {_VALUE})"
    rf"|(?P<doubt>(?:(?:{_DOUBT})\W{{0,3}})+)"
    r"|(?P<remark>(?:notes?|n\.?b|p\.?s|tip|caution|warning|remember|reminder|disclaimer|caveat"
    r"|if(?! (?:we|i)\b)|had|unless|otherwise|for (?:reference|comparison|context|example)"
    r"|by (?:comparison|contrast)|in (?:practice|comparison|contrast)|compare|keep in mind"
    r"|(?:sanity|quick|double|cross)[ -]check|check(?:ing)?|verif\w+|to (?:check|verify|confirm)"
    rf"|{_CHECK}"
    r"|always|be sure|make sure|please|see|source|a common)\b)"
    r"|(?P<explanation>(?:explanation|reasoning|breakdown|workings?|here(?:'s| is) (?:why|how))\b)"
    r"|(?P<guess>(?:option|guess|possibility|candidate) \w:)"
    r"|(?P<step>(?:(?:then|now|next),? |after )?"
    r"(?:add|subtract|reduc|increas|multiply|divid|apply|adjust|deduct|convert)(?:e|ing)?\b)"
    r"|(?P<conclusion>(?:so|therefore|thus|hence|finally|overall|altogether|consequently"
    r"|in (?:all|summary|conclusion|short)|conclusion|bottom line)\b)"
    r")"
)
CHECKING = _pattern(rf"\W*(?:{_CHECK})")
# `the fuel is 39 gal`, at the end of a sentence. The group is what the value is said to be.
RESTATEMENT = _pattern(rf"\W*([\w -]{{1,40}}?) is (?={_VALUE})(?:\S++ ?){{1,4}}$")
# A sentence that gives another answer, or a second one, after an answer line.
REPLACEMENT = _pattern(
    r"(?:^|\b(?:so|therefore|thus|but|however),? )(?:(?:the|my) )?"
    r"(?:(?:final|correct|right|real) )?answers?(?: is| are| should be):? "
    rf"(?:{_VALUE}|{_FEW_WORDS})(?!.*\b(?:if|when|only)\b)"
    rf"|^\W?(?:(?:or|{MAYBE}|alternatively|(?:it|the answer) {_COULD_BE})[,:]? )++"
    rf"(?={_VALUE}){_FEW_WORDS}"
)
# Taking back everything above, or declining to answer.
RETRACTION = _pattern(
    rf"^\W*(?:(?:{_DOUBT}|hmm+|oops)\W{{1,3}})++(?:that's|(?:that|this) (?:is|was)) (?:{_WRONG})"
    rf"|\b(?:{_WITHDRAWAL})"
    r"|^\W*(?:so,? )?(?:the |final )*answer(?::| is|(?= cannot be determined)) "
    r"(?:unknown|n/a|cannot|not enough|insufficient|i (?:do not|don't|cannot|can't))"
)
# Taking back only the sentence before.
REJECTION = _pattern(rf"{_PAUSE}(?:that's|(?:that|this) (?:is|was)) (?:{_WRONG})(?! only| if)")
