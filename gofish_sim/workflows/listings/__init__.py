"""The strategies, rules and studies that can be named."""
