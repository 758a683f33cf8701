"""Plan, generate, validate and split the dataset."""
