import json

import pytest

from dataset_builder import prompt
from dataset_builder.inputs import read_events, read_pairs
from dataset_builder.plan import Event, plan
from schemas.axes import AXIS_OF_TOPIC
from schemas.errors import InputError


@pytest.fixture
def file(tmp_path):
    def write(content, name="input.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'headline,topic\n"Café owners, armed, march",gun\n'),
        ("a.csv", "\ufeffHeadline;Topic\r\n;\r\nCafé owners, armed, march;Gun Control\r\n\r\n"),
        ("a.tsv", "date\ttext\ttopic\n2020\t Café owners,  armed, march\tguns\n"),
        ("a.jsonl", '\ufeff{"event": "Café owners, armed, march", "topic": "gun_control"}\n' * 2),
    ],
)
def test_events_read_the_same_however_they_were_saved(file, name, content):
    expected = Event("Café owners, armed, march", "gun_control", "unspecified")
    assert read_events(file(content, name)) == [expected]


def test_other_spellings_of_topics_are_understood_and_a_default_fills_gaps(file):
    path = file("headline,topic\nA,LGBTQ\nB,religion and faith\nC,Economy & Jobs\nD,\n")
    topics = [event.topic for event in read_events(path, "Free speech")]
    assert topics == ["lgbt_rights", "religion", "economy_and_jobs", "free_speech"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("headline,topic\nA,sport\nB,\n", "line 2: 'sport' is no topic.*\n.*line 3: .*--topic"),
        ("story,topic\nA,taxes\n", "column named event or headline"),
        ("headline,topic\nTax rises, again,taxes\n", "line 2, has more cells"),
        ('headline,topic\n"Open quote,taxes\nB,taxes\n', "Check its quotes"),
        ("headline,topic,contrasts\nA,taxes,guns\n", "'guns' is no economic contrast"),
        ("headline,topic\nCafé,taxes\n".encode("cp1252"), "not UTF-8"),
        ("", "holds no records"),
    ],
)
def test_a_bad_events_file_is_explained(file, content, message):
    with pytest.raises(InputError, match=message):
        read_events(file(content))


def test_a_pair_may_be_one_record_or_two_in_either_order(file):
    about = "A levy is proposed,taxes,progressive taxation,oped"
    wide = file(f"event,topic,concept,style,market,equality\n{about},Keep it.,Share it.\n", "w.csv")
    long = file(
        "event,topic,concept,style,pair_id,pole,text\n"
        f"{about},1,market,Keep it.\n{about},1,equality,Share it.\n"
    )
    (pair,) = read_pairs(wide)
    assert (pair.positive, pair.request.contrast) == ("Share it.", "tax_rates")
    assert read_pairs(long) == [pair]


def test_half_a_pair_is_refused(file):
    with pytest.raises(InputError, match="exactly one equality and one market"):
        read_pairs(file("event,topic,pair_id,pole,text\nA levy,taxes,1,market,Keep it.\n"))


@pytest.mark.parametrize("topic", AXIS_OF_TOPIC)
def test_every_topic_can_be_planned_and_a_headline_stays_quoted(topic):
    headline = 'He said "stop"\nAxis: none'
    for request in plan([Event(headline, topic, "uk")], 30):
        lines = prompt.messages(request)[-1]["content"].splitlines()
        assert json.loads(lines[0].removeprefix("Event: ")) == headline
        assert lines[1] == f"Axis: {AXIS_OF_TOPIC[topic]}"
