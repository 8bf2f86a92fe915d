"""One short request to each model before a run, to find a set-up in which every case fails."""

import re
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar

import anyio

from avbench_async.case import Case
from avbench_async.clients.dialects import DIALECTS
from avbench_async.clients.settings import written_settings
from avbench_async.clients.trial import Trial, send_trial, try_tools
from avbench_async.engine.jobs import JobSource
from avbench_async.engine.replicas import Replica, merged
from avbench_async.errors import RequestError, UsageError
from avbench_async.record import ModelInfo
from avbench_async.store.plan import PlannedModel

Command = Literal["check", "run"]
_Result = TypeVar("_Result")
_Tools = Sequence[dict[str, Any]]

_QUIET_S = 5.0
_PAUSES_S = (0.2, 0.8)
# These are errors in the settings. With any other cause the other models can still be run.
_STOPS_A_RUN = frozenset({"refused", "context", "denied", "unparsed"})
_TOOLS_FIX = (
    "Start the server with a parser for this model's tool calls (llama-server: --jinja; vLLM: "
    "--enable-auto-tool-choice --tool-call-parser NAME; SGLang: --tool-call-parser NAME), give the "
    "model a chat template that has a form for calls, or run it without tools and episodes."
)
_FIXES = {
    "unparsed": _TOOLS_FIX,
    "context": "Lower max_tokens, or give the model a larger context.",
    "denied": "Check base_url, the model's name and api_key_env.",
    "model": "Check the model's name and file, and the server's free memory. On Ollama and the "
    "provider local, a smaller generation.context needs less of it.",
    "unsupported": "Remove its `tools`, or use a chat template that has a place for tools "
    "(for the provider local, name one in `chat_template`).",
}


@dataclass(frozen=True)
class _Outcome:
    replica: Replica
    source: JobSource
    result: Trial | RequestError


async def try_models(
    replicas: Sequence[Replica],
    sources: Sequence[JobSource],
    cases: Sequence[Case],
    origin: str,
    notify: Callable[[str], None],
    command: Command,
    *,
    wait: bool = False,
) -> dict[JobSource, Trial]:
    """Send each model a trial request, and return the trial of each that answered.

    Raises `UsageError` if no replica of a model answers: in `check` for any cause but a rate
    limit, and in `run` for an error in the settings. Any other failure is told to `notify`.
    """
    outcomes: list[_Outcome] = []
    episode_tools = next((case.episode.tools for case in cases if case.episode), ())
    async with anyio.create_task_group() as tasks:
        tasks.start_soon(_explain_the_wait, notify)
        async with anyio.create_task_group() as trials:
            for replica in replicas:
                trials.start_soon(_try_replica, replica, episode_tools, command, outcomes)
        tasks.cancel_scope.cancel()
    passed: dict[JobSource, Trial] = {}
    problems: list[str] = []
    for source in sources:
        own = [outcome for outcome in outcomes if outcome.source is source]
        servers = [replica for replica in replicas if replica.serves(source)]
        stops = sum(_stops(outcome.result, command, wait) for outcome in own) == len(servers)
        for outcome in own:
            if isinstance(outcome.result, Trial):
                passed.setdefault(source, outcome.result)
            for remark in _remarks(outcome):
                line = f"{source.name} on {outcome.replica.name}: {remark}"
                (problems.append if stops else notify)(line)
        described = [r.info[source.name] for r in servers if source.name in r.info]
        if source in passed and (info := merged(described)):
            source.adopt(info)
    if problems:
        raise UsageError(*(f"{origin}: {problem}" for problem in problems))
    return passed


async def _explain_the_wait(notify: Callable[[str], None]) -> None:
    await anyio.sleep(_QUIET_S)
    notify("Sending each model one short request first. A large model takes a while to load.")


async def _try_replica(
    replica: Replica, episode_tools: _Tools, command: Command, outcomes: list[_Outcome]
) -> None:
    if replica.down or not replica.can_be_probed:
        return
    served = replica.sources
    dialects = [DIALECTS[info.dialect or "generic"] for info in replica.info.values()]
    if command == "run" and any(dialect.starts_servers for dialect in dialects):
        served = served[:1]
    # The first model is tried last, so that it is still loaded when the run begins.
    for source in reversed(served):
        try:
            result: Trial | RequestError = await _try_model(replica, source, episode_tools, command)
        except RequestError as error:
            result = error
        outcomes.append(_Outcome(replica, source, result))
        if isinstance(result, RequestError) and result.cause in ("timeout", "unreachable"):
            return


async def _try_model(
    replica: Replica, source: JobSource, episode_tools: _Tools, command: Command
) -> Trial:
    model = source.model
    assert model  # other jobs have no server
    pauses_s = _PAUSES_S if command == "check" else ()
    settings = replica.client, model.model, model.generation, model.system
    _check_takes_tools(model, replica.info[source.name])
    trial = await patiently(partial(send_trial, *settings, model.tools), pauses_s)
    # The server can now say more: the model is loaded, and refused defaults are known.
    with suppress(RequestError, UsageError):
        await replica.describe(source)
    _check_takes_tools(model, info := replica.info[source.name])
    own = [] if source.scorer else list(episode_tools)
    tools = own + [tool for tool in model.tools if tool["name"] not in [t["name"] for t in own]]
    if tools and info.tools is not False:
        try:
            await patiently(partial(try_tools, *settings, tools), pauses_s)
        except RequestError as error:
            if error.cause != "unsupported" or model.tools:  # otherwise only episodes are skipped
                raise
    return trial


def _check_takes_tools(model: PlannedModel, info: ModelInfo) -> None:
    if model.tools and info.tools is False:
        raise RequestError("unsupported", "the model takes no tools")


async def patiently(
    send: Callable[[], Awaitable[_Result]], pauses_s: Sequence[float] = _PAUSES_S
) -> _Result:
    """Send a request, and again after each pause while the server fails or is busy."""
    for pause_s in pauses_s:
        try:
            return await send()
        except RequestError as error:
            if error.cause not in ("server", "busy"):
                raise
        await anyio.sleep(pause_s)
    return await send()


def _stops(result: Trial | RequestError, command: Command, wait: bool) -> bool:
    """Whether the command must stop if every replica gives such a result."""
    if isinstance(result, Trial):
        return bool(_fault(result))
    if command == "check":
        return result.cause != "busy"
    # With `wait`, a proxy may still be answering 404 for a server that is starting.
    return result.cause in _STOPS_A_RUN and not (wait and result.cause == "denied")


def _remarks(outcome: _Outcome) -> list[str]:
    result, model = outcome.result, outcome.source.model
    assert model
    if isinstance(result, RequestError):
        effect = (
            "every case would be skipped" if result.cause == "unsupported" else "a trial failed"
        )
        return [f"{effect}: {result.message.rstrip('.')}. {_fix(result, model)}".strip()]
    info = outcome.replica.info[outcome.source.name]
    remarks = [_fault(result), _about_thinking(result, model, info)]
    if info.has_template is False:
        remarks.append(
            "it has no chat template, so it is not told whose turn it is, and gets no system "
            "prompt. Import it again with a TEMPLATE in its Modelfile."
        )
    if result.dropped:
        remarks.append(f"the server refuses the default {', '.join(result.dropped)}: left out.")
    return list(filter(None, remarks))


def _fault(trial: Trial) -> str | None:
    """What shows that the set-up is broken, so that a score would not be the model's."""
    if trial.is_spoiled:
        return (
            "its reply to a simple trial was a loop, or could not be parsed. Restart the server, "
            "and check the model's file and chat template."
        )
    if trial.is_empty:
        return "its reply to a trial was empty. Check the model's chat template."
    if trial.has_raw_marks:
        return (
            "its reply holds a tokenizer's raw marks, such as \u0120 for a space. The server has "
            "loaded the wrong tokenizer for it: update the server, or convert the model again."
        )
    return None


def _about_thinking(trial: Trial, model: PlannedModel, info: ModelInfo) -> str | None:
    given = model.generation
    if "think" in given.omit:
        return None
    if given.think:
        # A hosted API may hide the thought, and count it only at the end of the reply.
        may_be_hidden = DIALECTS[info.dialect or "generic"].address and not trial.is_whole
        if trial.has_reasoning or may_be_hidden:
            return None
        return (
            "it did not think in a trial, although `think` is on. Some models do not when given "
            "a `system` prompt. If the server's kind is hidden, name the endpoint's `dialect`."
        )
    if info.always_thinks:
        return "it cannot stop thinking, so it thinks at its lowest level."
    if trial.has_reasoning:
        return (
            "it thinks although think = false. It cannot stop, or the switch does not reach it: "
            "if the server's kind is hidden, name the endpoint's `dialect`."
        )
    return None


def _fix(error: RequestError, model: PlannedModel) -> str:
    if error.cause != "refused":
        return _FIXES.get(error.cause, "")
    if written := written_settings(error.message, model.generation):
        return f"Change or remove {', '.join(f'generation.{name}' for name in written)} for it."
    if re.search(r"\btool|--jinja", error.message):
        return _TOOLS_FIX
    return "If the server refuses a field that is sent, name that in generation.omit."
