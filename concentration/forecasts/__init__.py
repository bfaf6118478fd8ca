"""Compare two forecasts, with a large-sample interval and a bound that assumes nothing."""
