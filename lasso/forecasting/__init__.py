"""Walk forward through the sample, and measure how well a model forecasts from the past alone."""
