"""Load, read, steer and look into a model: the only code that knows transformers."""
