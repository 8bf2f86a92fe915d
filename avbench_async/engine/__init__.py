"""Asking: from settings to a plan, and from a plan to a journal of answers."""
