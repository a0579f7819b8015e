"""Where the studies clash, why, and what hangs on it."""
