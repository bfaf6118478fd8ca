"""How wrong a fit can be, judged from the data alone."""
