"""A time of day in UTC, such as `0235Z`."""

import re
from collections.abc import Sequence

from avbench_async.case import FieldAnswer, FieldCheck
from avbench_async.scoring.extract import cues
from avbench_async.scoring.extract.options import Options
from avbench_async.scoring.extract.remarks import without_brackets
from avbench_async.scoring.kinds.field import Kind
from avbench_async.scoring.kinds.outcome import is_on_side

_DAY_MIN = 24 * 60
_KEY = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d")
_SUM = re.compile(r"^[^(),]*= ")  # the working in `0500Z - 2:25 = 0235Z`
_TIME = re.compile(
    r"(?<![\d:.])(?:\d\d(?=\d{4} ?Z))?(?P<hour>[01]?\d|2[0-4])(?P<mark>[:.h]?)(?P<minute>[0-5]\d)"
    r"(?::00)?(?!\d|[-/]\d\d[-/]) ?(?:(?P<half>[ap])\.?m\b\.?)? ?"
    r"(?P<zone>\(?(?:local|L\b|LT\b|(?-i:[A-Z]{1,2}[SD]T\b)|min|UTC ?[-+]\d)|Z|UTC)?",
    re.I,
)
_EXPLAINED = re.compile(rf"{cues.REMARK_OPENER}|,? only\b|(?: - |: )(?=[^•]{{0,200}}[a-z]{{2}})")


class TimeKind(Kind):
    """The key is `HH:MM`. "above" is later, by less than twelve hours."""

    hint = "UTC time as HHMMZ"

    def read(self, value: str, options: Options | None) -> list[str] | None:
        value = _SUM.sub("", value)
        return _read_times(without_brackets(value, None)) or _read_times(value) or None

    def spell(self, check: FieldCheck, items: Sequence[str]) -> list[str]:
        return [time for item in items for time in _read_times(item)]

    def difference(self, check: FieldCheck, items: list[str]) -> str:
        return "the answer gives several times" if len(items) > 1 else "the time differs"

    def is_unsafe(self, check: FieldCheck, items: list[str]) -> bool:
        right = self.key(check)
        if not len(items) == len(right) == 1:
            return False
        given = _minutes(items[0])
        for start, end in (map(_minutes, period) for period in check.hazards or ()):
            if (given - start) % _DAY_MIN <= (end - start) % _DAY_MIN:
                return True
        return is_on_side(check.unsafe, given, _minutes(right[0]), _DAY_MIN)

    def write(self, answer: FieldAnswer) -> str:
        return f"{str(answer).replace(':', '')}Z"

    def fault(self, check: FieldCheck) -> str | None:
        if _KEY.fullmatch(str(check.answer)):
            return None
        return f'answer: {check.answer!r:.60} is not a time of day. Write it like "02:35".'


def _read_times(text: str) -> list[str]:
    """Read each UTC time of day in `text`, as HH:MM."""
    times = []
    for time in _TIME.finditer(text):
        zone = (time["zone"] or "").upper()
        if zone not in ("", "Z", "UTC") or (len(time["hour"] + time["mark"]) < 2 and not zone):
            continue
        if time["mark"] == "." and text.startswith("h", time.end()):  # `2.35 hours`
            continue
        hour = int(time["hour"])
        if time["half"] and hour <= 12:
            hour = hour % 12 + 12 * (time["half"].lower() == "p")
        if not cues.DENIED_BEFORE.search(text[max(0, time.start() - 30) : time.start()]):
            times.append(f"{hour % 24:02}:{time['minute']}")
        if time["zone"] and _EXPLAINED.match(text, time.end()):
            break
    return list(dict.fromkeys(times))


def _minutes(time: str) -> int:
    return int(time[:2]) * 60 + int(time[3:])
