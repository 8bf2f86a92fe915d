"""From the flags of `run` and `check` to a bench and its run folder."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from avbench_async.config import Config, Families, Filters, Generation, Settle
from avbench_async.config.avbench import from_matrix, load_matrix
from avbench_async.config.load import load_config
from avbench_async.errors import UsageError
from avbench_async.runner.folder import choose_folder
from avbench_async.runner.spec import RunSpec, spec_from_config
from avbench_async.text import well_formed

_FLAGS = "the command line"


@dataclass(frozen=True)
class RunOptions:
    """The flags, as click has read them."""

    bench: Path | None
    fresh: bool
    resume: str | None
    reuse: bool
    settle: bool
    modes: tuple[str, ...]
    categories: tuple[str, ...]
    limit: int | None
    seed: int | None
    cases: tuple[str, ...]
    max_tokens: int | None
    enable_python: bool
    matrix: Path | None
    models: tuple[str, ...]
    provider: str | None
    base_url: str | None
    api_key_env: str | None

    def resolve(self, *, draws_all: bool = False) -> tuple[RunSpec, Path | None]:
        """Return the bench, and the folder of the run that it continues, if any."""
        self._refuse_clashes()
        config, origin, base = self._settings()
        filters = Filters(
            modes=_spelt_alike(self.modes),
            categories=_spelt_alike(self.categories),
            limit=self.limit,
            seed=self.seed if self.limit else None,
        )
        config = self._overridden(config, base)
        bench = spec_from_config(config, origin, base, filters, draws_all=draws_all)
        return bench, choose_folder(bench, fresh=self.fresh, resume=self.resume, reuse=self.reuse)

    def _refuse_clashes(self) -> None:
        if sum(map(bool, (self.bench, self.matrix, self.models))) > 1:
            raise UsageError("Name the models in one way only: a bench.toml, --config or --model.")
        if not self.models and (self.provider or self.base_url or self.api_key_env):
            raise UsageError("--provider, --base-url and --api-key-env need --model. Add it.")

    def _settings(self) -> tuple[Config, str, Path]:
        if self.models:
            server = {"base_url": self.base_url, "api_key_env": self.api_key_env}
            entries = [
                {"model": model, "provider": self.provider or "ollama", **server}
                for model in dict.fromkeys(self.models)
            ]
            name = "+".join(self.models)
            return from_matrix({"models": entries}, name=name, origin=_FLAGS), _FLAGS, Path()
        path = self.matrix or self.bench or Path("bench.toml")
        if path.suffix.lower() == ".json":
            return load_matrix(path), str(path), Path()
        return load_config(path), str(path), path.parent

    def _overridden(self, config: Config, base: Path) -> Config:
        """Apply the flags. --cases, --seed and --enable-python give the run another name."""
        changes: dict[str, object] = {}
        name = [config.name]
        if self.cases:
            changes["cases"] = [
                str(Path(source).absolute()) if base != Path() and Path(source).exists() else source
                for source in self.cases
            ]
            name += [Path(source).stem for source in self.cases]
        if self.settle and not config.settle:
            changes["settle"] = Settle()
        models = config.models
        for key, is_set in (("max_tokens", self.max_tokens), ("tools", self.enable_python)):
            if is_set and key in config.vary:
                raise UsageError(f"vary.{key}: a flag sets it too. Remove one of the two.")
        if self.max_tokens:
            cap = Generation(max_tokens=self.max_tokens)
            models = [m.model_copy(update={"generation": m.generation.under(cap)}) for m in models]
            changes["models"] = models
        if self.seed is not None and not self.limit:
            changes["families"] = _with_seed(config.families, self.seed)
            name.append(f"seed{self.seed}")
        if self.enable_python:
            changes["models"] = [
                m.model_copy(update={"tools": ["python"]}) if m.is_served else m for m in models
            ]
            name.append("python")
        return config.model_copy(update={**changes, "name": well_formed("-".join(name))})


def _with_seed(families: Families, seed: int) -> Families:
    try:
        return Families.model_validate(families.model_dump() | {"seed": seed})
    except ValidationError as error:
        raise UsageError(f"--seed: {error.errors()[0]['msg']}.") from None


def _spelt_alike(words: tuple[str, ...]) -> list[str]:
    """So that the same filter, typed another way, finds the same run."""
    return sorted({word.strip().casefold() for word in words} - {"all"})
