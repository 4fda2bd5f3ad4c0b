"""A formula as stated: its tree, readers and printers."""
