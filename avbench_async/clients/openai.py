"""A client of OpenAI's chat API, which most servers speak."""

from collections.abc import Collection
from typing import Any

from avbench_async.clients.chat import Reply, Request, one_token
from avbench_async.clients.context import check_fit, prompt_length
from avbench_async.clients.detection import dialect_by_asking
from avbench_async.clients.dialects import DIALECTS, Dialect, Fields
from avbench_async.clients.http import Http, KeyRefused
from avbench_async.clients.inspection import Subject
from avbench_async.clients.listing import Listing
from avbench_async.clients.openai_wire import OpenAIStream, wire_message
from avbench_async.clients.settings import (
    LOWEST_EFFORTS,
    cap_field,
    check_settings,
    field_to_change,
    fields_for,
    omitted,
)
from avbench_async.config import Generation
from avbench_async.errors import RequestError, UsageError, suggest
from avbench_async.record import ModelInfo

# No context is smaller than this, so a shorter prompt cannot have been cut.
_SMALLEST_CONTEXT = 127
_CHARACTERS_A_TOKEN = 4
_DETECTION_TRIES = 3
_SHARED_CACHE_IS_FULL = "context size has been exceeded"


class OpenAIClient:
    """A `Client` for `/chat/completions`. Without a `dialect`, `describe` detects one."""

    def __init__(self, http: Http, dialect: str | None = None, unlisted: Collection[str] = ()):
        self._http = http
        self._chat_url = http.url("/chat/completions")
        self._unlisted = unlisted
        self._tries_left = 0 if dialect else _DETECTION_TRIES
        self._dialect_name = dialect or "generic"
        self._dialect = DIALECTS[self._dialect_name]
        self._lists_models = False  # whether it has ever given a list
        self._described: dict[str, ModelInfo] = {}
        self._refused: dict[str, frozenset[str]] = {}  # the fields that each model refuses
        self._same_models: set[tuple[str, str]] = set()  # a name asked for, and one in a reply
        self._providers: dict[str, str] = {}  # the host that first answered for each model
        self._begun = self._ended = 0  # requests
        self._last_wanted: object = None
        self._last_fields: Fields = {}

    @property
    def swaps_models(self) -> bool:
        return self._dialect.swaps_models

    async def describe(self, model: str, generation: Generation) -> ModelInfo:
        check_settings(generation)
        with self._http.reading_listings():
            listing = await self._listing()
            await self._detect(listing or Listing())
            await self._check_served(model, generation, listing)
            # This API cannot set the context, so the server's own is what counts.
            unsized = generation.model_copy(update={"context": None})
            info = await self._dialect.inspect(
                Subject(self._http, model, unsized, listing or Listing())
            )
        refused = self._refused.get(model, ())
        update: dict[str, Any] = {
            "dialect": self._dialect_name,
            "sent": fields_for(self._dialect, generation, refused),
            "always_thinks": LOWEST_EFFORTS[0] in refused,
        }
        # A server that swaps models says less of one while it is not loaded.
        if (earlier := self._described.get(model)) and earlier.files == info.files:
            unsaid = [key for key in ("tools", "context") if getattr(info, key) is None]
            update |= {key: getattr(earlier, key) for key in unsaid}
        info = self._http.without_secrets(info).model_copy(update=update)
        _check_context(generation, info, self._http.address)
        self._described[model] = info
        return info

    async def _listing(self) -> Listing | None:
        """None if the server gives no list, or gives none with this key."""
        if not self._dialect.lists_models:
            return None
        try:
            found = await self._http.look_up(self._http.url("/models")) or {}
        except KeyRefused:
            if self._lists_models:
                raise
            return None
        if "data" not in found and self._lists_models:
            raise RequestError("server", f"{self._http.address} no longer lists its models")
        self._lists_models = "data" in found
        return Listing(found["data"] or ()) if self._lists_models else None

    async def _detect(self, listing: Listing) -> None:
        if not self._tries_left or self._dialect_name != "generic":
            return
        try:
            self._dialect_name = await dialect_by_asking(self._http, listing)
            self._dialect = DIALECTS[self._dialect_name]
        except KeyRefused:
            self._tries_left = 0
        except RequestError:
            # A gateway may fail every route outside its API. But one failure must not hide the
            # digest, for every case would then be asked again.
            self._tries_left -= 1
            if self._tries_left:
                raise

    async def _check_served(
        self, model: str, generation: Generation, listing: Listing | None
    ) -> None:
        """Raise `UsageError` for an unknown name, to which llama-server would answer anyway."""
        if listing is None:
            if model not in self._described:
                await self._check_by_asking(model, generation)
        elif model not in self._unlisted and listing.find(model) is None:
            raise UsageError(
                f"{self._http.address} has no model {model!r}. {suggest(model, listing.by_name)} "
                f"If it serves that name without listing it, add it to the endpoint's `unlisted`."
            )

    async def _check_by_asking(self, model: str, generation: Generation) -> None:
        try:
            await self.chat(one_token(model, generation))
        except RequestError as error:
            if error.transient:
                raise
            if error.cause in ("denied", "model"):
                raise UsageError(
                    f"{self._http.address} refuses the key, or does not serve {model!r}: {error}. "
                    "Check base_url, the model's name and api_key_env."
                ) from None

    async def chat(self, request: Request) -> Reply:
        stream, refused = await self._ask(request)
        dialect = self._dialect
        reply = stream.reply(stops_loops=dialect.stops_loops)
        if refused:
            sent = fields_for(dialect, request.generation, refused)
            reply.dropped = sorted(refused - sent.keys() - {"max_tokens", *LOWEST_EFFORTS})
        if stream.model and stream.model != request.model:
            await self._check_same_model(request.model, str(stream.model))
        if dialect.has_providers and isinstance(stream.provider, str):
            reply.provider = stream.clean(stream.provider)[:80]
            self._providers.setdefault(request.model, reply.provider)
        info = self._described.get(request.model)
        context = info.context if info else None
        if (look_up := dialect.context_now) and _may_fill_a_context(request, reply):
            context = reply.context = await look_up(self._http, request.model)
        if context:
            check_fit(request, reply, context, may_cut=dialect.cuts_prompts)
        return reply

    async def _ask(self, request: Request) -> tuple[OpenAIStream, frozenset[str]]:
        """Send `request`, again without each default that is refused. Also returns those."""
        model, generation = request.model, request.generation
        refused = self._refused.get(model, frozenset())
        if not (dialect := self._dialect).keeps_connections:
            self._http.reuses_connections = False
        while True:
            wanted = dialect, generation, generation.model_fields_set, refused
            if wanted != self._last_wanted:  # nearly every request is like the one before
                self._last_wanted = wanted
                self._last_fields = fields_for(dialect, generation, refused)
            fields = _own_fields(request, self._last_fields, dialect, refused)
            if self._providers and model in self._providers:
                fields = fields | {"provider": {"order": [self._providers[model]]}}
            stream, ended_before = OpenAIStream(self._http.secrets, request), self._ended
            self._begun += 1
            try:
                body = _body(request, fields)
                await self._http.stream(self._chat_url, body, stream, request.max_tokens)
            except RequestError as error:
                if error.cause != "refused":
                    self._remember(model, refused)
                    raise _as_load(error, others=self._begun - ended_before - 1) from None
                # If no change helps, nothing is remembered: the refusal had another reason.
                field = field_to_change(error.message, fields, generation)
                if not field or field in refused:
                    raise
                refused |= {field}
            else:
                self._remember(model, refused)
                return stream, refused
            finally:
                self._ended += 1

    def _remember(self, model: str, refused: frozenset[str]) -> None:
        if refused:
            self._refused[model] = refused.union(self._refused.get(model, ()))

    async def _check_same_model(self, asked: str, answered: str) -> None:
        if (asked, answered) in self._same_models or asked in self._unlisted:
            return
        try:
            with self._http.reading_listings():
                listing = await self._listing()
        except UsageError as error:
            raise RequestError("server", str(error)) from None
        if listing and listing.are_different(asked, answered):
            words = f"the server answered with the model {answered!r:.200}, not {asked!r}"
            raise RequestError("model", self._http.secrets.out_of_error(words))
        self._same_models.add((asked, answered))

    async def aclose(self) -> None:
        await self._http.aclose()


def _as_load(error: RequestError, others: int) -> RequestError:
    """Slots that share one cache fail together when it is full, though each request fits alone."""
    if others and _SHARED_CACHE_IS_FULL in error.message.lower():
        return RequestError("busy", error.message)
    return error


def _may_fill_a_context(request: Request, reply: Reply) -> bool:
    if reply.truncated or (reply.input_tokens or 0) >= _SMALLEST_CONTEXT:
        return True
    return prompt_length(request) >= _SMALLEST_CONTEXT * _CHARACTERS_A_TOKEN


def _check_context(generation: Generation, info: ModelInfo, address: str) -> None:
    if generation.context and generation.context > (info.context or 0):
        has = f"has {info.context} tokens a request" if info.context else "does not say what it has"
        raise UsageError(
            f"generation.context cannot be sent over this API, and {address} {has}. "
            "Set the context when starting that server, and move this key to the generation "
            "table of each Ollama model."
        )


def _own_fields(
    request: Request, usual: Fields, dialect: Dialect, refused: frozenset[str]
) -> Fields:
    """The model's `usual` fields, with the cap and the seed of this request."""
    fields, seed = usual, request.generation.seed_at(request.repeat)
    if request.cap:
        fields = fields | {cap_field(dialect, refused): request.cap}
    if seed is not None and "seed" not in request.generation.omit:
        is_dropped = dialect.seed in refused and request.generation.seed is None
        fields = fields if is_dropped else fields | {dialect.seed: seed}
    return fields


def _body(request: Request, fields: Fields) -> dict[str, Any]:
    settings = request.generation
    messages = list(map(wire_message, request.messages))
    body = {"model": request.model, "messages": messages, "stream": True, **fields}
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    if request.schema:
        shape = {"name": "reply", "strict": True, "schema": request.schema}
        body["response_format"] = {"type": "json_schema", "json_schema": shape}
    for name, value in settings.extra.items():
        if name == "chat_template_kwargs" and isinstance(value, dict):
            value = fields.get(name, {}) | value
        if name not in omitted(settings):
            body[name] = value
    return body
