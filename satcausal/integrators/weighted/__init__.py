"""Exact integrators for a handful of variables: weighted statements in ASP, and hard ones in SAT."""
