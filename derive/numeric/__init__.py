"""Evaluating a formula: NumPy arrays, mpmath, and certified enclosures."""
