"""One-step reading and arithmetic, on which the smallest models differ."""
