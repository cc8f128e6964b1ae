"""From a study's tallies to its measures and effects."""
