"""What the theory promises about the Lasso: RE, DB, the master theorem and its guarantees."""
