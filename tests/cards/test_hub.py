import pytest
from huggingface_hub import constants

from cards.hub import pull, push
from schemas.errors import InputError, ServiceError
from tests.hub_stand_in import TOKEN, Hub, hub_stand_in

FILES = {
    "README.md": b"---\nlicense: mit\n---\nA card.\n",
    "vectors.safetensors": bytes(range(256)) * 40,
    "plots/layers.png": b"\x89PNG\r\n\x00",
}


@pytest.fixture
def hub():
    with hub_stand_in(served := Hub()):
        yield served


@pytest.fixture
def folder(tmp_path):
    for name, content in {**FILES, ".private/notes.txt": b"not for the Hub"}.items():
        (tmp_path / "made" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "made" / name).write_bytes(content)
    return tmp_path / "made"


@pytest.mark.parametrize("kind", ["model", "dataset"])
def test_a_pull_returns_what_one_commit_pushed(hub, folder, tmp_path, kind):
    assert push(folder, "me/thing", kind).endswith("/me/thing")
    repo = hub.repos[kind, "me/thing"]
    assert len(repo.commits) == 2
    assert set(repo.files) == {*FILES, ".gitattributes"}
    assert len(hub.lfs) == 2
    assert pull("me/thing", kind, list(FILES), tmp_path / "got")
    got = [path for path in (tmp_path / "got").rglob("*") if path.is_file()]
    assert {
        path.relative_to(tmp_path / "got").as_posix(): path.read_bytes() for path in got
    } == FILES


def test_a_second_push_removes_stale_files_and_an_unchanged_one_commits_nothing(hub, folder):
    push(folder, "me/thing", "model")
    (folder / "plots/layers.png").unlink()
    push(folder, "me/thing", "model")
    push(folder, "me/thing", "model")
    repo = hub.repos["model", "me/thing"]
    assert set(repo.files) == {"README.md", "vectors.safetensors", ".gitattributes"}
    assert len(repo.commits) == 3


@pytest.mark.parametrize("step", ["/lfs/", "/commit/"])
def test_a_failed_first_push_leaves_no_repository(hub, folder, step):
    hub.refuse = step
    with pytest.raises(ServiceError, match="push again") as raised:
        push(folder, "me/thing", "model")
    assert not hub.repos
    assert TOKEN not in str(raised.value)


def test_a_failed_later_push_leaves_the_published_files(hub, folder):
    push(folder, "me/thing", "model")
    (folder / "README.md").write_text("Changed.")
    hub.refuse = "/commit/"
    with pytest.raises(ServiceError):
        push(folder, "me/thing", "model")
    assert hub.repos["model", "me/thing"].files["README.md"] == FILES["README.md"]


def test_a_missing_or_wrong_token_is_named(hub, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_wrong")
    with pytest.raises(ServiceError, match="token"):
        push(folder, "me/thing", "model")
    monkeypatch.delenv("HF_TOKEN")
    monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "no-token"))
    with pytest.raises(ServiceError, match="HF_TOKEN"):
        push(folder, "me/thing", "model")
    assert not hub.repos


def test_a_private_push_never_lands_in_a_public_repository(hub, folder):
    push(folder, "me/secret", "model", private=True)
    assert hub.repos["model", "me/secret"].private
    push(folder, "me/open", "model")
    with pytest.raises(ServiceError, match="is public"):
        push(folder, "me/open", "model", private=True)


@pytest.mark.parametrize("name", ["thing", "my name/thing", "a/b/c"])
def test_a_bad_name_is_refused(hub, folder, name):
    with pytest.raises(InputError, match="NAMESPACE/NAME"):
        push(folder, name, "model")


def test_pulling_an_unknown_repository_is_false(hub, tmp_path):
    assert not pull("me/nothing", "model", ["README.md"], tmp_path / "got")
    assert not (tmp_path / "got").exists()


@pytest.mark.parametrize("names", [["README.md", "absent.json"], ["absent.json"]])
def test_a_pull_with_a_missing_file_writes_nothing(hub, folder, tmp_path, names):
    push(folder, "me/thing", "model")
    with pytest.raises(ServiceError, match=r"absent\.json"):
        pull("me/thing", "model", names, tmp_path / "got")
    assert [path.name for path in tmp_path.iterdir()] == ["made"]


def test_a_refused_pull_is_an_error_and_not_an_absence(hub, tmp_path):
    hub.refuse = "/resolve/"
    with pytest.raises(ServiceError, match="Cannot download me/thing"):
        pull("me/thing", "model", ["README.md"], tmp_path / "got")
