"""Holds, approaches, levels and separation."""
