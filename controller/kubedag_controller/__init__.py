"""The operator: observe, ask core, act."""
