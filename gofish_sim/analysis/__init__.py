"""From totals to estimates with intervals."""
