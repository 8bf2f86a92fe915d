"""The atmosphere, and the coded reports that describe it."""
