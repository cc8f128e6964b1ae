"""From a study file and options to the tournaments of a grid."""
