"""`avbench view`: a server on loopback that shows every result of a run, and saves reviews."""
