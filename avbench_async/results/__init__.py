"""The graded results of a run, with people's reviews applied."""
