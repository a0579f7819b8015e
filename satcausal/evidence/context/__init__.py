"""Baselines: a context variable for each intervention, as in Joint Causal Inference (Mooij et al., JMLR 21, 2020)."""
