"""LaTeX: `printer` writes it, and `reader` reads it by way of `tokens`, `layout`, `lexer` and `grammar`."""
