"""The command line and the pytest plugin."""

from typing import Any


def __getattr__(name: str) -> Any:
    # Every run of pytest imports this package for the plugin, and should not pay for Click.
    if name != "main":
        raise AttributeError(name)
    from derive.cli.group import main

    return main
