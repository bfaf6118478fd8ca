"""Tail bounds: pure functions of an envelope, a decay model and a sample size."""
