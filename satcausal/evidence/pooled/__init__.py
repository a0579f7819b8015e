"""The default findings: every doubtful pair and triple is judged again, with the help of all studies."""
