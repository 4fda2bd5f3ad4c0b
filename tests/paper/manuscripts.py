"""Write small manuscripts, and say what was read from them."""

from derive.errors import InputError


def said(entries):
    return [f"error: {e.item.cause}" if isinstance(e.item, InputError) else str(e.item) for e in entries]


def marked(display, *comments):
    return "".join(f"% derive: {comment}\n" for comment in (*comments, "check c")) + display + "\n"


def aligned(body, environment="align"):
    return rf"\begin{{{environment}}}{body}\end{{{environment}}}"
