"""Each kind of check."""
