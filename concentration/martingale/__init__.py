"""Bounds for sums whose terms cannot be predicted from the past."""
