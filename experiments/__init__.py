"""The scripts behind every measured figure in the docs. See `python -m experiments --help`."""

DATA_VARIABLE = "SATCAUSAL_DATA"
"""Of the environment. It takes the folder of public data to each script and its workers."""
