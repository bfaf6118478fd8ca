"""Test a claim about a tail: by simulation, against an exact tail, or by a search."""
