"""The Python tool: a model's code, run with no files, network or environment."""

from avbench_async.sandbox.tool import Kind, Sandbox, check_sandbox, open_sandbox, tool_description

__all__ = ["Kind", "Sandbox", "check_sandbox", "open_sandbox", "tool_description"]
