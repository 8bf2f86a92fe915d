"""The dispatch desk: episodes in which a model releases, delays or cancels one flight."""
