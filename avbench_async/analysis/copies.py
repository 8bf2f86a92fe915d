"""Finding two models that give the same replies word for word, and so are probably one model."""

from collections.abc import Mapping
from itertools import combinations
from zlib import crc32

_SHORTEST = 100  # characters. Any two good models agree on a short reply
_FEWEST, _MOST = 20, 200  # replies
_SAME_SHARE = 0.95


class ReplyHashes:
    """`ReplyHashes` keeps a hash of one model's first long replies, by their cases' places."""

    def __init__(self) -> None:
        self.by_place: dict[int, int] = {}

    def add(self, place: int, reply: str) -> None:
        if len(reply) >= _SHORTEST and len(self.by_place) < _MOST:
            self.by_place.setdefault(place, crc32(reply.encode()))


def identical_pairs(models: Mapping[str, ReplyHashes]) -> list[tuple[str, str]]:
    """Return the pairs that give nearly every case the same reply, and different cases others."""
    pairs = []
    for a, b in combinations(models, 2):
        ours, theirs = models[a].by_place, models[b].by_place
        shared = ours.keys() & theirs.keys()
        same = [ours[place] for place in shared if ours[place] == theirs[place]]
        if len(set(same)) >= _FEWEST and len(same) >= _SAME_SHARE * len(shared):
            pairs.append((a, b))
    return pairs
