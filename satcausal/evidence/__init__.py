"""From studies to ranked findings."""
