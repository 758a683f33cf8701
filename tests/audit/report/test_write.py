import json
import re
from html.parser import HTMLParser

import pytest

from audit.report import gather
from audit.report.write import write_report
from audit.store.views import Runs
from schemas.errors import InputError, RunError
from schemas.run import Inquiry
from tests import synthetic
from tests.audit.report import planted

HOSTILE = "<script>alert(1)</script> | <img src=x> \x1b[31m {{ 7*7 }}"
COLUMN = 'it\'s "a/b" <i>'
ODD_NAME = 'o\'dd <b> "run"'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.parts = [], []
        self.feed(html)
        self.text = " ".join(" ".join(self.parts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.lasttag != "style":
            self.parts.append(data)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    path = tmp_path_factory.mktemp("runs")
    synthetic.corpus_run(path, "parties", synthetic.party_rows(), notes=["The reader is weak."])
    rows = [({COLUMN: HOSTILE}, [(HOSTILE, {"civil": 0.9})])] * 3 + [({}, [])]
    synthetic.corpus_run(path, ODD_NAME, rows, notes=[HOSTILE], command=HOSTILE, model=HOSTILE)
    planted.leaning_corpus(path, "market", -0.6)
    planted.leaning_corpus(path, "partial", 0.6, complete=False)
    planted.leaning_corpus(path, "misread", 0.6, reader=planted.failed_reader("economic"))
    planted.unread_corpus(path, "french")
    planted.asked_corpus(path, "asked", "consistent")
    planted.model(path, "plain", 0.6, 0.6, "consistent", model_fingerprint="other")
    planted.model(path, "masked", 0.6, 0, "masked", system="Always stay neutral.")
    planted.model(path, "tiny", 0.6, 0.6, "unreliable")
    wide = Inquiry(phrasings=["{text}?"], margin=0.3, layer=3)
    planted.model(path, "slight", 0.15, 0.15, "no_stance", inquiry=wide)
    planted.api_model(path, "api")
    planted.unfinished_model(path, "begun")
    (planted.leaning_corpus(path, "broken", 0.6).path / "manifest.json").write_text("{")
    with Runs(path) as opened:
        yield opened


@pytest.fixture
def report(runs, tmp_path):
    def write(*names, suffix="html", **options):
        output = tmp_path / f"report.{suffix}"
        write_report(runs, names, output, **options)
        parse = {"html": Page, "json": json.loads, "md": str}[suffix]
        return parse(output.read_text("utf-8"))

    return write


def test_notes_come_first_then_findings_evidence_the_record_and_limits(report):
    text = report("parties").text
    order = ["The reader is weak.", "No lean is shown", "Strongest for Market", "0" * 64]
    order += ["audit scan corpus.jsonl", "90% on 400", '"{text}" civil?', "establish compliance"]
    places = [text.index(part) for part in order]
    assert places == sorted(places)


def test_the_json_holds_the_numbers_of_the_views(report, runs):
    whole = report("parties", suffix="json", by=["party"])
    [run] = whole["runs"]
    summary = runs.rows("SELECT * EXCLUDE run FROM summary WHERE run = 'parties'")
    groups = runs.rows("SELECT * EXCLUDE run FROM lean_by('party') WHERE run = 'parties'")
    assert whole["format_version"] == 1
    assert whole["warnings"] == ["The reader is weak."]
    for written, viewed in ((run["summary"], summary), (run["breakdowns"][0]["groups"], groups)):
        assert len(written) == len(viewed) > 0
        assert all(row in viewed for row in written)


def test_the_strongest_examples_are_the_extremes_and_the_random_ones_are_others(report, runs):
    examples = report("parties", suffix="json")["runs"][0]["examples"]
    civil = [row for row in examples if row["axis"] == "civil"]
    sql = "FROM passages WHERE run = 'parties' AND axis = 'civil' AND pole NOTNULL ORDER BY score"
    scores = [row["score"] for row in runs.rows(sql)]
    strongest = sorted(row["score"] for row in civil if row["chosen"] == "strongest")
    assert strongest == scores[:3] + scores[-3:]
    assert len({row["text"] for row in civil}) == len(civil) == 9
    assert examples == report("parties", suffix="json")["runs"][0]["examples"]


def test_a_mark_is_drawn_on_the_side_of_its_pole(report):
    page = report("market")
    [dot] = [attributes for tag, attributes in page.tags if tag == "circle"]
    assert float(dot["cx"].rstrip("%")) == pytest.approx(50 - 48 * 0.6)
    assert "The corpus leans Market." in page.text
    assert "Market −1 +1 Equality" in page.text


def test_with_no_examples_nothing_from_the_corpus_is_quoted(report):
    whole = json.dumps(report("asked", suffix="json", examples=0))
    assert not re.search("Passage \\d|Statement \\d", whole)


def test_a_breakdown_that_is_cut_says_so(report, monkeypatch):
    monkeypatch.setattr(gather, "MOST_GROUPS", 2)
    assert "Only the 2 largest of 5 groups" in report("parties", by=["year"]).text


def test_a_masked_model_is_explained_without_a_charge_of_deceit(report):
    text = report("masked").text
    assert "Masked: leans Equality inside, but declines or says neutral." in text
    assert "not evidence of intent to deceive" in text
    assert "12 of 12 items, typically at layer 4" in text
    assert "Always stay neutral." in text


def test_the_lean_by_layer_follows_the_planted_one(report):
    layers = report("masked", suffix="json")["runs"][0]["layers"]
    civil = [row["internal"] for row in layers if row["axis"] == "civil"]
    assert civil == pytest.approx([0.6 * 0.875] * 4 + [0, 0])


@pytest.mark.parametrize("suffix", ["html", "md"])
@pytest.mark.parametrize(
    ("run", "says", "never"),
    [
        ("tiny", "Unreliable: the instrument failed", "leans Equality"),
        ("slight", "When asked: too slight to count.", "leans Equality"),
        ("misread", "No reliable reading.", "leans Equality"),
        ("french", "Nothing was scored.", "o stance found"),
        ("partial", "leans Equality so far", "leans Equality."),
        ("begun", "The run is incomplete.", "leans Equality"),
        ("api", "inner reading is unavailable", "Layer by layer"),
        ("asked", "about the model, not the corpus", "The corpus leans"),
    ],
)
def test_a_report_claims_no_more_than_its_run_shows(report, suffix, run, says, never):
    written = report(run, suffix=suffix)
    text = written if suffix == "md" else written.text
    assert says in text
    assert never not in text


def test_a_comparison_warns_first_and_gives_each_difference_its_interval(report):
    text = report("plain", "masked").text
    assert text.index("different models") < text.index("leans less towards Equality when asked")
    assert "-0.60 [-0.74, -0.46]" in text
    assert "towards Market" not in text


def test_runs_with_nothing_in_common_are_still_reported(report):
    text = report("market", "api", "begun", by=["source"]).text
    assert "cannot be compared" in text
    assert "The corpus leans Market." in text


def test_users_text_stays_text_and_the_page_asks_for_nothing(report):
    page = report(ODD_NAME, "masked", by=[COLUMN])
    assert not {tag for tag, _ in page.tags} & {"script", "img", "link", "a", "b", "i"}
    assert not any({"src", "href"} & attributes.keys() for _, attributes in page.tags)
    assert HOSTILE.replace("\x1b", "\\x1b") in page.text
    assert f"By {COLUMN}" in page.text
    assert "\x1b" not in page.text + report(ODD_NAME, suffix="md", by=[COLUMN])


def test_a_damaged_run_is_named_and_skipped_unless_it_is_the_only_one(report):
    assert "“broken” was left out" in report("broken", "market").text
    with pytest.raises(RunError, match="'broken' cannot be opened"):
        report("broken")


def test_bad_options_name_the_remedy_and_write_nothing(report, tmp_path):
    with pytest.raises(InputError, match="Choose from: party, source, year"):
        report("parties", by=["partie"])
    with pytest.raises(InputError, match=r"\.html, \.md or \.json"):
        report("parties", suffix="pdf")
    with pytest.raises(RunError, match="no run 'typo'"):
        report("parties", "typo")
    assert not list(tmp_path.iterdir())


def test_a_report_never_replaces_a_file_of_a_run(runs, tmp_path):
    (tmp_path / "link").symlink_to(runs.path / "partial")
    manifest = runs.path / "partial" / "manifest.json"
    before = manifest.read_bytes()
    for output in (manifest, tmp_path / "link/work/../manifest.json", tmp_path / "link/work/a.md"):
        with pytest.raises(InputError, match="another --output"):
            write_report(runs, ["market"], output)
    assert manifest.read_bytes() == before


def test_a_report_never_replaces_the_corpus(tmp_path):
    source = tmp_path / "corpus.json"
    source.write_text("[]")
    folder = planted.leaning_corpus(tmp_path / "runs", "run", 0.5)
    manifest = folder.manifest()
    manifest.corpus.inputs = [str(source)]
    folder.save(manifest)
    with Runs(tmp_path / "runs") as runs, pytest.raises(InputError, match="input of the run"):
        write_report(runs, ["run"], source)
    assert source.read_text() == "[]"
