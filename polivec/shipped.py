"""Where the shipped artifacts lie, exactly as they go to the Hub."""

from pathlib import Path

BUNDLES = Path(__file__).parent
DATASET = BUNDLES / "4d"
