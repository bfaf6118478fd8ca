"""The catalogue of published inequalities, the bound for Markov chains, and their comparison."""
