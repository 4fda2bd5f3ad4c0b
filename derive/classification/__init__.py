"""Optimal exponential bounds on the accuracy of classification, with explicit constants."""
