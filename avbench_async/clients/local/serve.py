"""The child process that holds a model and serves it on a free loopback port."""

import sys

import xllamacpp  # type: ignore[import-untyped]

from avbench_async.clients.local.child import accept_job

_ERRORS_ONLY = 1


def main() -> None:
    job, report = accept_job()
    params = xllamacpp.CommonParams()
    params.model.path = job["path"]
    if job["projector"]:
        params.mmproj.path = job["projector"]
    if job["template"]:
        params.chat_template = job["template"]
    params.model_alias = {job["model"]}
    params.hostnames = ["127.0.0.1"]
    params.port = 0
    params.api_keys = [job["key"]]
    params.ui = False
    params.n_parallel = job["slots"]
    params.n_ctx = job["cache"]
    if job["cache"] < job["slots"] * job["context"]:
        params.kv_unified, params.kv_unified_per_slot = True, job["context"]
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = job["threads"]
    # Cases do not return to old prompts, which by default would pile up to 8 GB.
    params.cache_ram_mib = 0
    params.verbosity = _ERRORS_ONLY
    server = xllamacpp.Server(params)
    report(url=server.listening_address)
    sys.stdin.read()


if __name__ == "__main__":
    main()
