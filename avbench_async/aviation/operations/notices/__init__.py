"""NOTAMs and runway condition reports."""
