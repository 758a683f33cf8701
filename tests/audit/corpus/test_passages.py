import textwrap
import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit.corpus.passages import MAX_PASSAGE, split

PIECES = [
    "word ",
    "Café. ",
    "no! ",
    "\n",
    "\n\n",
    "\n- ",
    "\t",
    "字",
    "👩‍🔬",
    "\0",
    "x" * 130,
    "Mr. ",
]
TEXTS = st.lists(st.tuples(st.sampled_from(PIECES) | st.text(max_size=3), st.integers(1, 30))).map(
    lambda parts: "".join(piece * times for piece, times in parts)
)
quick = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow])
SENTENCE = "Mr. Smith and Dr. Jones of the U.S. Senate said that they didn't agree, and wouldn't."


@quick
@given(TEXTS)
def test_splitting_loses_no_text(text):
    passages = split(text)
    expected = unicodedata.normalize("NFC", text.replace("\ufeff", ""))
    assert "".join("".join(passages).split()) == "".join(expected.split())
    assert all(0 < len(passage.strip()) <= len(passage) <= MAX_PASSAGE for passage in passages)


@quick
@given(TEXTS)
def test_the_way_a_text_was_saved_does_not_change_its_passages(text):
    text = text.replace("\r", "")
    saved = unicodedata.normalize("NFD", text).replace("\n", "\r\n")
    assert split(f"\ufeff \r\n{saved}\t\r\n") == split(text)


@pytest.mark.parametrize("text", ["", " \r\n\t", "\ufeff"])
def test_blank_text_has_no_passage(text):
    assert split(text) == []


def test_a_text_that_fits_is_one_passage():
    assert split("One.\n\nTwo:\n- a\n- b") == ["One.\n\nTwo:\n- a\n- b"]
    assert split("a" * MAX_PASSAGE) == ["a" * MAX_PASSAGE]


@pytest.mark.parametrize("sentence", [SENTENCE, SENTENCE.lower()])
@pytest.mark.parametrize("width", [17, 72, 10_000])
def test_passages_end_with_sentences_however_the_lines_are_wrapped(sentence, width):
    text = textwrap.fill(" ".join([sentence] * 12), width)
    assert split(text) == [" ".join([sentence] * count) for count in (5, 5, 2)]


def test_a_paragraph_end_is_preferred_to_a_sentence_end():
    paragraph = " ".join([SENTENCE] * 3)
    assert split(f"{paragraph}\n\n{paragraph}") == [paragraph, paragraph]


@pytest.mark.parametrize("unit", ["word ", "字", "Café 😀 ends.\n\n", SENTENCE + " "])
def test_a_very_long_text_is_split_whole(unit):
    text = unit * (50_000 // len(unit))
    passages = split(text)
    assert "".join("".join(passages).split()) == "".join(text.split())
    assert all(400 < len(passage) <= MAX_PASSAGE for passage in passages[:-1])
