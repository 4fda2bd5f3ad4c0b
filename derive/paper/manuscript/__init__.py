"""Reading a LaTeX manuscript: from its source and `% derive:` comments to the entries of a paper."""
