"""What differs between providers, in one table. `clients/providers.py` opens their clients."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Provider:
    """One way to reach models."""

    unused_keys: tuple[str, ...]  # the keys of an endpoint that have no meaning for it
    # The environment variable that stands in for `base_url`. None if it needs no address.
    address_variable: str | None = None
    default_port: int | None = None  # with one, the server is looked for on this machine
    sets_context: bool = False  # whether we can choose a model's context

    @property
    def is_embedded(self) -> bool:
        """Whether the models run on this machine, with no server of the user's."""
        return self.address_variable is None


PROVIDERS = {
    "ollama": Provider(("threads", "dialect", "unlisted"), "OLLAMA_HOST", 11434, sets_context=True),
    "openai": Provider(("threads",), "OPENAI_BASE_URL"),
    "local": Provider(
        (
            *("base_url", "api_key_env", "workers", "dialect", "unlisted"),
            *("headers", "headers_env", "ca_file", "proxy"),
        ),
        sets_context=True,
    ),
}
