"""`Benchmark`: one prompt and one set of questions, put to several clients."""

import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from avbench_async.api.data import load_data
from avbench_async.api.models import ModelClient, with_settings
from avbench_async.api.results import BenchmarkResults
from avbench_async.api.running import blocking, complete, deadline_of
from avbench_async.api.scorers import LLMJudgeScorer, name_scorers
from avbench_async.clients.own import OwnClient, is_chat_object
from avbench_async.config import Config, Families, Filters, Settle
from avbench_async.config.avbench import Endpoints
from avbench_async.config.base import Settings, Share
from avbench_async.config.load import goal_problems, parse, scorer_problems
from avbench_async.config.texts import Wrapper
from avbench_async.errors import UsageError
from avbench_async.runner.spec import Overrides, RunSpec, plan_run
from avbench_async.scoring.function import FunctionScorer
from avbench_async.store.folders import REPORT_FILES
from avbench_async.store.journal import JOURNAL_FILE

_ORIGIN = "Benchmark"

Folder = str | os.PathLike[str] | None


class _Arguments(Settings, frozen=True):
    prompt: Wrapper
    pass_threshold: Share
    pass_thresholds: dict[str, Share]
    generate_kwargs: dict[str, Any]
    families: Families
    columns: dict[str, Any]


class Benchmark:
    """Compare clients on `data`: a DataFrame, dicts with `content`, a suite's name or a path.

    `prompt` holds `{content}`; its other braces stay as they are. `scorer` is "final",
    "checklist", an `LLMJudgeScorer`, a function of a row, an object with `score(row)`, or a list
    of those. `generate_kwargs` are settings for every client but the judge. `pass_thresholds` and
    `families` are the tables of bench.toml that have those names. `columns` is a column mapping.
    """

    def __init__(
        self,
        prompt: str,
        data: Any,
        scorer: Any = "final",
        pass_threshold: float = 0.7,
        generate_kwargs: dict[str, Any] | None = None,
        *,
        pass_thresholds: dict[str, float] | None = None,
        families: dict[str, Any] | None = None,
        columns: dict[str, Any] | None = None,
    ) -> None:
        given = {
            "prompt": prompt,
            "pass_threshold": pass_threshold,
            "pass_thresholds": pass_thresholds or {},
            "generate_kwargs": generate_kwargs or {},
            "families": families or {},
            "columns": columns or {},
        }
        self._families = parse(_Arguments, given, _ORIGIN).families
        self.prompt = prompt
        self.scorer = scorer
        self.pass_threshold = pass_threshold
        self.pass_thresholds = pass_thresholds
        self.generate_kwargs = generate_kwargs
        only_rules = all(isinstance(each, str) for each in name_scorers(scorer).values())
        self._sources, self._loaded = load_data(
            data, columns or {}, self._families, needs_checks=only_rules
        )

    def run(
        self,
        clients: Mapping[str, Any],
        folder: Folder = None,
        *,
        settle: bool | dict[str, Any] = False,
        time_limit: str | float | None = None,
    ) -> BenchmarkResults:
        """Ask every client, in a script or inside a running event loop.

        With a `folder`, the answers and reports are kept there, and running again asks only what
        is missing or changed. Without one, only the results are kept. `settle` is true, or the
        keys of `[settle]`. `time_limit` is seconds, or text such as "8h".
        """
        start = partial(self.run_async, clients, folder, settle=settle, time_limit=time_limit)
        return blocking(start)

    async def run_async(
        self,
        clients: Mapping[str, Any],
        folder: Folder = None,
        *,
        settle: bool | dict[str, Any] = False,
        time_limit: str | float | None = None,
    ) -> BenchmarkResults:
        """`run`, for `await`."""
        deadline = deadline_of(time_limit)
        spec = self._spec(clients, settle, has_limit=deadline is not None)
        if folder is not None:
            return await complete(spec, _run_folder(Path(folder)), deadline, holds_rows=True)
        with TemporaryDirectory(prefix="avbench-") as scratch:
            results = await complete(spec, Path(scratch), deadline, holds_rows=True)
        results.folder = None
        return results

    def _spec(
        self, clients: Mapping[str, Any], settle: bool | dict[str, Any], *, has_limit: bool
    ) -> RunSpec:
        if not isinstance(clients, Mapping) or not clients:
            raise UsageError(f"{_ORIGIN}.run needs a dict with at least one name and its client.")
        servers, scorers = _Servers(), name_scorers(self.scorer)
        config = self._config(clients, scorers, servers, Settle() if settle is True else settle)
        functions = {
            name: FunctionScorer(each, self._loaded.rows)
            for name, each in scorers.items()
            if not isinstance(each, str | LLMJudgeScorer)
        }
        tools = {
            n: c.toolbox for n, c in clients.items() if isinstance(c, ModelClient) and c.toolbox
        }
        # Sync code may count on the order. A run that may end early needs a fair sample instead.
        has_sync_code = bool(servers.own) or any(each.is_sync for each in functions.values())
        in_order = has_sync_code and not has_limit and not config.settle
        overrides = Overrides(servers.own, tools, functions, in_order)
        return plan_run(config, _ORIGIN, Path(), self._loaded, Filters(), overrides)

    def _config(
        self,
        clients: Mapping[str, Any],
        scorers: Mapping[str, Any],
        servers: "_Servers",
        settle: object,
    ) -> Config:
        kwargs = self.generate_kwargs
        settings: dict[str, Any] = {
            "name": "benchmark",
            "cases": self._sources,
            "families": self._families,
            "prompt": self.prompt,
            "pass_threshold": self.pass_threshold,
            "pass_thresholds": self.pass_thresholds or {},
            "settle": None if settle is False else settle,
            "models": [_model(name, each, servers, kwargs) for name, each in clients.items()],
        }
        if judge := scorers.get("judge"):
            options = {"criteria": judge.criteria, "sample": judge.sample, "rubric": judge.rubric}
            settings["judge"] = servers.place("the judge", judge.judge) | options
        config = parse(Config, {**settings, "endpoints": servers.endpoints.tables}, _ORIGIN)
        config = config.model_copy(update={"scorers": list(scorers)})
        judged = ["judge"] if judge else []
        if problems := [
            f"{_ORIGIN}: {line}"
            for line in (*scorer_problems(config, judged), *goal_problems(config))
        ]:
            raise UsageError(*problems)
        return config


class _Servers:
    """Gives clients that share a server, or a history, one endpoint and so one limit."""

    def __init__(self) -> None:
        self.endpoints = Endpoints()
        self.own: dict[str, OwnClient] = {}

    def place(
        self, name: str, client: Any, generate_kwargs: dict[str, Any] | None = None
    ) -> dict[str, Any]:
        """The keys that a model's table and the judge's have in common."""
        if isinstance(client, ModelClient):
            endpoint = self.endpoints.add(client.endpoint.model_dump(exclude_unset=True))
            generation = with_settings(client.generation, generate_kwargs)
            return {"model": client.model, "endpoint": endpoint, "generation": generation}
        if not is_chat_object(client):
            raise UsageError(
                f"{_ORIGIN}: {name} should come from client() or Agent.as_model_client(), or have "
                "chat(), reset() and messages."
            )
        shared = (known for known, own in self.own.items() if own.shares_history(client))
        endpoint = next(shared, f"python-{len(self.own) + 1}")
        return {
            "model": self.own.setdefault(endpoint, OwnClient()).add(client, generate_kwargs),
            "endpoint": endpoint,
        }


def _model(
    name: str, client: Any, servers: _Servers, generate_kwargs: dict[str, Any] | None
) -> dict[str, Any]:
    table = {"name": name, **servers.place(repr(name), client, generate_kwargs)}
    if isinstance(client, ModelClient):
        table |= {"system": client.system, "tools": ["python"] if client.has_python else []}
    return table


def _run_folder(folder: Path) -> Path:
    """`folder`, made if need be, unless a report would replace a file of the user's there."""
    folder = folder.expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / JOURNAL_FILE).exists() and any((folder / n).exists() for n in REPORT_FILES):
        raise UsageError(f"{_ORIGIN}: {folder} holds results, but not a run. Name a new folder.")
    return folder
