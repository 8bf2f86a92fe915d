"""The kinds of check. Each has a module that reads, compares and describes it.

`FIELD_KINDS` is the one table of the kinds that stand on a line `name: value`.
"""

from avbench_async.case import FieldKind
from avbench_async.scoring.kinds.choice import ChoiceKind
from avbench_async.scoring.kinds.code import CodeKind
from avbench_async.scoring.kinds.field import Kind
from avbench_async.scoring.kinds.labels import SequenceKind, SetKind
from avbench_async.scoring.kinds.time import TimeKind

FIELD_KINDS: dict[FieldKind, Kind] = {
    "choice": ChoiceKind(),
    "set": SetKind(),
    "sequence": SequenceKind(),
    "code": CodeKind(),
    "time": TimeKind(),
}
