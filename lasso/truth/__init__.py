"""Processes whose best linear predictor is known, to measure a fit's true error."""
