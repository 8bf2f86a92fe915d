"""Coded weather reports and forecasts."""
