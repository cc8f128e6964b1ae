"""A study in words, tables and charts."""
