"""Whole experiments: run folders, added styles, evaluations and sweeps."""
