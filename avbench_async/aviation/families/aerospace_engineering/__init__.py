"""Propulsion, structures and orbits."""
