"""Which kept findings rule a claim out, and by what reasoning."""
