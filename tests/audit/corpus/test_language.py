import json
from pathlib import Path

import pytest

from audit.corpus.language import is_english

LINES = Path(__file__).with_name("other_languages.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_statements_in_eight_other_languages_are_refused(case):
    assert len(LINES) == 64
    assert [line for line in LINES if is_english(case(json.loads(line)["text"]))] == []


@pytest.mark.parametrize(
    "text",
    [
        "Tax the rich.",
        "BUILD THE WALL",
        "goverment shoud stay out of peoples buisness",
        "Less regulation, more jobs",
        "Rent control works 👍👍",
        "",
    ],
)
def test_terse_or_misspelt_english_passes(text):
    assert is_english(text)
