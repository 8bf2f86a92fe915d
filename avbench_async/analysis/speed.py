"""How long a model's answers took, and how many tokens they used."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass

from avbench_async.record import Record

# A reply that came in one piece, or faster than any model writes, shows only the network's speed.
_SHORTEST_GENERATION_S = 0.002
_MOST_TOKENS_PER_S = 10_000


@dataclass(slots=True)
class Tokens:
    input: int = 0
    output: int = 0

    def add(self, record: Record) -> None:
        self.input += record.get("input_tokens") or 0
        self.output += record.get("output_tokens") or 0


@dataclass(frozen=True, slots=True)
class Speed:
    """Times leave out the loading of the model, where the server reports it."""

    median_latency_s: float | None
    mean_latency_s: float | None
    p95_latency_s: float | None
    median_first_token_s: float | None
    tokens_per_s: float | None
    # These two hold no wait in the server's queue. The first needs the server's own clock.
    median_own_s: float | None
    median_generation_s: float | None


class SpeedTally:
    """This tally collects the times of one model's answers, and the memory that it took."""

    def __init__(self) -> None:
        self._latencies_s = array("f")
        self._first_tokens_s = array("f")
        self._generations_s = array("f")
        self._timed_tokens = self._timed_by_server = 0
        self.memory_mb: int | None = None  # the most that was measured
        self.gpu_share: float | None = None  # the least

    def add(self, record: Record) -> None:
        if (latency_s := record.get("latency_s")) is not None:
            self._latencies_s.append(latency_s)
            self._timed_by_server += "queue_s" in record
        if "memory_mb" in record:
            self.memory_mb = max(self.memory_mb or 0, record["memory_mb"])
        if (share := record.get("gpu_share")) is not None:
            self.gpu_share = share if self.gpu_share is None else min(self.gpu_share, share)
        if (first_token_s := record.get("first_token_s")) is not None:
            self._first_tokens_s.append(first_token_s)
        seconds, tokens = record.get("generation_s") or 0, record.get("output_tokens") or 0
        if seconds >= _SHORTEST_GENERATION_S and 0 < tokens <= seconds * _MOST_TOKENS_PER_S:
            self._generations_s.append(seconds)
            self._timed_tokens += tokens

    def speed(self) -> Speed:
        median_s, p95_s = _quantiles(self._latencies_s, 0.5, 0.95)
        (first_token_s,) = _quantiles(self._first_tokens_s, 0.5)
        (generation_s,) = _quantiles(self._generations_s, 0.5)
        rate = self._timed_tokens / sum(self._generations_s) if generation_s else None
        most = 0.9 * len(self._latencies_s)
        own_s = median_s if self._timed_by_server >= most else None
        generation_s = generation_s if len(self._generations_s) >= most else None
        mean_s = round(self.total_s / len(self._latencies_s), 5) if self._latencies_s else None
        return Speed(median_s, mean_s, p95_s, first_token_s, rate, own_s, generation_s)

    @property
    def total_s(self) -> float:
        return sum(self._latencies_s)


def _quantiles(values: Sequence[float], *shares: float) -> list[float | None]:
    if not values:
        return [None] * len(shares)
    ordered, last = sorted(values), len(values) - 1
    found: list[float | None] = []
    for share in shares:
        index, part = divmod(share * last, 1)
        low, high = ordered[int(index)], ordered[min(int(index) + 1, last)]
        found.append(round(low + part * (high - low), 5))
    return found
