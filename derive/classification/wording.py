"""Wording that several sections share."""

HARD_MARGIN = "alpha=inf"
BELOW_CRITICAL_LEVEL = "lambda is below the critical level"


def recalled(source: str) -> str:
    """The source of a cited result, none of which has been compared with its original."""
    return f"{source}; stated from memory, not checked against the source"
