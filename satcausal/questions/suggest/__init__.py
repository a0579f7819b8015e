"""Which study to run next: sample the fitting graphs, screen the designs, and put the best to the solver."""
