"""Finite models of the paper: distributions, classifiers, and their real accuracy confidence function."""
