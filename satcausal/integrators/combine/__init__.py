"""`combine` and `csat`: ranked findings, kept while they fit."""
