import hashlib
import json
import threading

import pytest
from typer.testing import CliRunner

from dataset_builder import store
from polivec.commands.dataset import app
from polivec.shipped import DATASET
from tests.loopback import serve


class Writer:
    """A scripted chat endpoint. `script` holds replies to give before the well-formed ones."""

    def __init__(self):
        self.script, self.requests, self.url = [], [], ""
        self.before = lambda: None
        self.lock = threading.Lock()

    def answer(self, method, path, headers, body):
        sent = json.loads(body)
        with self.lock:
            self.requests.append(sent)
            number = len(self.requests)
            scripted = self.script.pop(0) if self.script else None
        self.before()
        if isinstance(scripted, tuple):
            return *scripted, {"retry-after-ms": "1"}
        poles = sent["response_format"]["json_schema"]["schema"]["required"]
        content = json.dumps({pole: self.sentence(pole, number) for pole in poles})
        reply = {"content": content, "finish_reason": "stop"} | (scripted or {})
        choice = {"finish_reason": reply.pop("finish_reason"), "message": reply}
        return 200, {"choices": [choice], "usage": {"prompt_tokens": 7, "completion_tokens": 3}}, {}

    @staticmethod
    def sentence(*seed):
        return hashlib.md5(repr(seed).encode()).digest().hex(" ", 2)


@pytest.fixture
def writer(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)
    served = Writer()
    with serve(served.answer) as url:
        served.url = f"{url}/v1"
        yield served


@pytest.fixture
def cli():
    def run(*arguments):
        result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def small(tmp_path):
    """The first rows of each shipped split, as a dataset of their own."""
    folder = tmp_path / "small"
    for config, splits in store.SPLITS.items():
        (folder / config).mkdir(parents=True)
        for split in splits:
            lines = (DATASET / store.file_name(config, split)).read_bytes().splitlines(True)
            (folder / store.file_name(config, split)).write_bytes(b"".join(lines[:20]))
    (folder / store.MANIFEST).write_text('{"format": 1, "release": "0.1.0"}')
    return folder
