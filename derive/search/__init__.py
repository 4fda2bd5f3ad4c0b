"""Untrusted search for proofs and counterexamples, one technique a file."""
