"""Which coefficients and which links hold up."""
