"""Causes, member graphs and explanations, for each kind of record."""
