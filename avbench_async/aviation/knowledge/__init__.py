"""The suite `knowledge`: fixed short questions on aviation facts, in a file for each topic."""

from avbench_async.aviation.knowledge.questions import knowledge_suite

__all__ = ["knowledge_suite"]
