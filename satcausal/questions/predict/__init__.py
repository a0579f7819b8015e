"""Dependences between variables that no study measured together."""
