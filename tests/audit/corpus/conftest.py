import pytest

from audit.corpus.read import read_records
from audit.corpus.records import ReadOptions, note


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    note.cache_clear()


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write


@pytest.fixture
def read():
    return lambda *inputs, **options: list(read_records(inputs, ReadOptions(**options)))


@pytest.fixture
def texts(read):
    return lambda *inputs, **options: [record.text for record in read(*inputs, **options)]
