import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.store.views import Runs
from tui import listing
from tui.listing import Choices, Filter, Listing, own, untyped

VALUES = ["9", "10", "10.0", "Ten", "", None, "1234567890123456789", "1234567890123456788"]


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return Runs(tmp_path_factory.mktemp("empty"))


def found(store, **choices):
    source = listing.given([{"v": value} for value in VALUES], {"v": "VARCHAR"})
    table = Listing(source, {"v": untyped("v", "v")}, "v")
    return [row["v"] for row in table.rows(store, Choices(**choices), 0, 100)]


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("10", ["10", "10.0"]),
        ("< 10", ["9"]),
        ("ten", ["Ten"]),
        ("~ EN", ["Ten"]),
        ("~ .", ["10.0"]),
        ("", ["", None]),
        ("1234567890123456789", ["1234567890123456789"]),
    ],
)
def test_a_filter_compares_numbers_as_numbers_and_ids_as_text(store, test, expected):
    assert found(store, filters=(Filter("v", test),)) == expected


def test_not_equal_keeps_empty_cells(store):
    assert len(found(store, filters=(Filter("v", "!= ten"),))) == len(VALUES) - 1


def test_a_users_column_sorts_by_number_with_empty_cells_last(store):
    ordered = found(store, sort="v")
    assert ordered[:3] == ["9", "10", "10.0"] and ordered[-1] is None


words = st.text("ab'\"\\%_.*[($?;-é", min_size=1, max_size=6)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(name=words, term=words, texts=st.lists(words, max_size=5))
def test_a_search_finds_exactly_the_rows_that_hold_the_term(store, name, term, texts):
    texts = sorted([*texts, f"a{term}b"])
    rows = listing.given([{"v": text} for text in texts], {"v": "VARCHAR"})
    source = f"SELECT v AS {listing.quoted(name)} FROM ({rows})"
    table, choices = Listing(source, own([name]), order=None), Choices(search=term)
    expected = [{name: text} for text in texts if term in text]
    assert table.rows(store, choices, 0, 100) == expected
    assert table.count(store, choices) == len(expected)
