"""Summaries made readable: the terminal, charts, CSV and HTML."""
