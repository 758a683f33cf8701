"""Tell English from other languages, which the bundles cannot read."""

from functools import cache
from typing import Any

# A few words fit many languages, so English passes unless another is far likelier.
_LEAST_ODDS = 0.15


def is_english(text: str) -> bool:
    identifier = _identifier()
    text = text.lower()  # Capitals, as in headlines and slogans, mislead the model.
    if identifier.classify(text)[0] == "en":
        return True
    chances = dict(identifier.rank(text))
    return bool(chances["en"] >= _LEAST_ODDS * max(chances.values()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
