"""How large effects are, in each study and pooled."""
