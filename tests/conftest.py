import json
import os
import sys

import pytest

# Ray reads these on import. Without the first, it listens on the machine's outward address.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """No test reads or writes the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("POLIVEC_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def tokenizer():
    from tests.tiny import smol_tokenizer

    return smol_tokenizer()


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, tokenizer):
    """The folder of a tiny random Mistral."""
    from tests.tiny import save_tiny

    return save_tiny(tmp_path_factory.mktemp("models") / "tiny-mistral", "mistral", tokenizer)


@pytest.fixture(scope="session")
def tiny_bundle(tiny, _private_cache):
    """Trained by a first scan, as for any model that has no bundle."""
    import polivec

    polivec.scan(texts=["Taxes are too high."], model=tiny, runs=tiny.parent / "runs", ask=0)
    return polivec.load_bundle(tiny)


@pytest.fixture(scope="session")
def smol():
    import polivec

    return polivec.load_model("smollm2-135m", device="cpu")


@pytest.fixture
def write_corpus(tmp_path):
    def write(texts, name="corpus.jsonl"):
        rows = [text if isinstance(text, dict) else {"text": text} for text in texts]
        (tmp_path / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return tmp_path / name

    return write


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Run `audit ...` or `polivec ...` in an empty folder. Gives exit code, stdout, stderr."""
    from polivec.commands import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "160")

    def run(program, *arguments):
        monkeypatch.setattr(sys, "argv", [program, *map(os.fspath, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            getattr(main, program)()
        return stopped.value.code, *capsys.readouterr()

    return run
