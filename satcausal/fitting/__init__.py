"""One causal graph fitted to all studies at once, and the other graphs that fit nearly as well."""
