"""The proof rules and their checker: the only source of a certain verdict."""
