"""Ways to reach a model. Each is a `Client`."""

from avbench_async.clients.chat import Client, Image, Message, Needs, Reply, Request, ToolCall

__all__ = ["Client", "Image", "Message", "Needs", "Reply", "Request", "ToolCall"]
