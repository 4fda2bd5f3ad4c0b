from .flagship import paper as paper
