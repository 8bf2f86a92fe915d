"""Radio calls, as they are spoken."""
