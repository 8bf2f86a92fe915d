"""The `local` provider: llama.cpp's server, embedded in a child process."""

from avbench_async.clients.local.client import LocalClient

__all__ = ["LocalClient"]
