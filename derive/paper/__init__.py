"""Statements, steps and constants; loading files; running them."""
