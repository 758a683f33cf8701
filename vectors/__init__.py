"""Reading a model's states, fitting concept vectors to them, and the bundles that hold them."""
