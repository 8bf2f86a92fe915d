"""Suites of problems that are drawn from a seed. Each suite is a folder here."""

SUITES = ("families", "basics", "operations", "desk")
