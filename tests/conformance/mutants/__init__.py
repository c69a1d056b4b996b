"""Programs with one fault each. Each module runs as `python -m MODULE FAULT`, and `none` is no fault."""
