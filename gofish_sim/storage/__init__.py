"""Results folders: manifests, and the games that they hold."""
