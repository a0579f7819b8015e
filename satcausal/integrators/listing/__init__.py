"""ION and IOD, which list the fitting PAGs with no solver."""
