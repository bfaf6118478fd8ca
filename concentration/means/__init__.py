"""Intervals for the mean of an observed series."""
