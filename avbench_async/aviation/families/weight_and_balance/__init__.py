"""Weighing, loading and the centre of gravity."""
