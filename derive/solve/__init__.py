"""Extrema, best constants and rates."""
