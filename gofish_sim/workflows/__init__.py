"""The Python API: a package for each feature, and the life cycle that they share."""
