"""Learners of a whole graph."""
