"""The run folder: its plan, its journal and its images."""
