"""Dataset and model cards, and their way to and from the Hub."""
