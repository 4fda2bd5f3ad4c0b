"""Results for people and programs: terminal, JSON, LaTeX, HTML and plots."""
