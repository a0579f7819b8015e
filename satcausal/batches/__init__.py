"""Grids of runs, scored into one table."""
