"""Studies, knowledge, the study file, and the checks before a run."""
