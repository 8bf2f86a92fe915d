"""Takeoff, climb and landing performance, from tables, graphs and first principles."""
