"""Fuel, time and distance, worked out before the flight."""
