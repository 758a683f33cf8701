"""Find texts that repeat one another."""

import re
from collections.abc import Iterator, Sequence

from sklearn.feature_extraction.text import TfidfVectorizer

# The cosine of two texts' sets of adjacent word pairs. One word changed in eight reaches it.
NEAR = 0.7
_BLOCK = 2000


def words(text: str) -> list[str]:
    return re.findall(r"\w+(?:'\w+)*", text.casefold().replace("’", "'"))


def phrases(text: str, length: int) -> set[str]:
    """Each run of `length` words."""
    found = words(text)
    return {" ".join(found[at : at + length]) for at in range(len(found) - length + 1)}


def alike(texts: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The positions (earlier, later) of every two texts that are the same or nearly so."""
    if not texts:
        return
    vectorizer = TfidfVectorizer(analyzer=lambda text: phrases(text, 2) or {text}, use_idf=False)
    vectors = vectorizer.fit_transform(texts)
    for start in range(0, len(texts), _BLOCK):
        cosines = (vectors[start : start + _BLOCK] @ vectors[: start + _BLOCK].T).tocoo()
        near = (cosines.data >= NEAR) & (cosines.col < cosines.row + start)
        yield from zip(
            cosines.col[near].tolist(), (cosines.row[near] + start).tolist(), strict=True
        )
