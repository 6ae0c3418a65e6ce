"""The losses as plain functions: the paper's under their equation numbers, and ours apart."""
