"""Questions about a result of the ranked engine: causes, member graphs, explanations and conflicts."""
