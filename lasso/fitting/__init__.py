"""From series to a fitted model: the lagged design, the solver and the default fit."""
