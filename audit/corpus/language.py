"""Tell English from other languages, which the bundles cannot read."""

import py3langid


def is_english(text: str) -> bool:
    return bool(py3langid.classify(text)[0] == "en")
