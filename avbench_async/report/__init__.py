"""The aggregator: reads a run folder, grades it and writes its reports. It calls no model."""

from avbench_async.report.ranking import Comparison
from avbench_async.report.results import read_results
from avbench_async.report.summary import ModelSummary, Summary
from avbench_async.report.write import write_reports

__all__ = ["Comparison", "ModelSummary", "Summary", "read_results", "write_reports"]
