"""Push a folder to the Hugging Face Hub, and pull files from it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from httpx2 import HTTPError
from huggingface_hub import (
    CommitOperation,
    CommitOperationAdd,
    CommitOperationDelete,
    HfApi,
    get_hf_file_metadata,
    get_token,
    hf_hub_url,
)
from huggingface_hub.errors import (
    GatedRepoError,
    HfHubHTTPError,
    HFValidationError,
    RemoteEntryNotFoundError,
    RepositoryNotFoundError,
)
from huggingface_hub.utils import validate_repo_id  # type: ignore[attr-defined]

from schemas.errors import InputError, ServiceError
from schemas.text import excerpt

TIMEOUT_SECONDS = 10
# The client reports through all of these; Xet transfers raise RuntimeError.
_FAILURES = (HTTPError, OSError, ValueError, RuntimeError)


def push(folder: Path, repo_id: str, repo_type: str, private: bool = False) -> str:
    """Make the repository hold the folder's visible files, in one commit. Returns its URL."""
    check_ready(repo_id)
    files = {
        path.relative_to(folder).as_posix(): path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not _hidden(path.relative_to(folder))
    }
    if not files:
        raise InputError(f"{folder} holds no files to push. Check the path.")
    api = HfApi()
    remedy = "Check the connection and that your token may write there, then push again."
    with (
        _reported(f"The push to {repo_id} failed", remedy),
        _opened(api, repo_id, repo_type, private),
    ):
        info = api.repo_info(repo_id, repo_type=repo_type, timeout=TIMEOUT_SECONDS)
        if private and not info.private:
            raise ServiceError(
                f"{repo_id} already exists and is public, so nothing was pushed. "
                "Make it private on the Hub, or choose another name."
            )
        operations: list[CommitOperation] = [CommitOperationAdd(*file) for file in files.items()]
        operations += [
            CommitOperationDelete(name)
            for name in api.list_repo_files(repo_id, repo_type=repo_type, revision=info.sha)
            if name not in files and not _hidden(Path(name))
        ]
        api.create_commit(
            repo_id,
            operations,
            repo_type=repo_type,
            commit_message="Publish with polivec",
            parent_commit=info.sha,
        )
    return f"{api.endpoint}/{'datasets/' if repo_type == 'dataset' else ''}{repo_id}"


def check_ready(repo_id: str) -> None:
    """Raise now what a push would raise before it connects."""
    _check_id(repo_id)
    if not get_token():
        raise ServiceError(
            "Pushing needs a Hugging Face token with write access. "
            "Run `hf auth login`, or set HF_TOKEN."
        )


def pull(repo_id: str, repo_type: str, filenames: Sequence[str], destination: Path) -> bool:
    """Fetch the files at one revision, all or none. False if there is no such repository."""
    _check_id(repo_id)
    remedy = "Check the connection and your access to it, then try again."
    with _reported(f"Cannot download {repo_id}", remedy):
        first = hf_hub_url(repo_id, filenames[0], repo_type=repo_type)
        try:
            revision = get_hf_file_metadata(first, timeout=TIMEOUT_SECONDS).commit_hash
        except (GatedRepoError, RemoteEntryNotFoundError):
            raise
        except HfHubHTTPError as error:
            # Mirrors answer a plain 404, without the Hub's error code.
            if isinstance(error, RepositoryNotFoundError) or error.response.status_code == 404:
                return False
            raise
        destination.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=destination.parent, prefix=".pull-") as scratch:
            for name in filenames:
                HfApi().hf_hub_download(
                    repo_id,
                    name,
                    repo_type=repo_type,
                    revision=revision,
                    local_dir=scratch,
                    etag_timeout=TIMEOUT_SECONDS,
                )
            for name in filenames:
                (destination / name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).replace(destination / name)
    return True


@contextmanager
def _opened(api: HfApi, repo_id: str, repo_type: str, private: bool) -> Iterator[None]:
    """Create the repository if need be, and remove it again if its first commit fails."""
    try:
        api.repo_info(repo_id, repo_type=repo_type, timeout=TIMEOUT_SECONDS)
        is_new = False
    except RepositoryNotFoundError:
        api.create_repo(repo_id, repo_type=repo_type, private=private)
        is_new = True
    try:
        yield
    except BaseException:
        if is_new:
            with suppress(*_FAILURES):
                api.delete_repo(repo_id, repo_type=repo_type)
        raise


@contextmanager
def _reported(problem: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise ServiceError(f"{problem} ({excerpt(str(error), 300)}). {remedy}") from error


def _check_id(repo_id: str) -> None:
    with suppress(HFValidationError):
        validate_repo_id(repo_id)
        if "/" in repo_id:
            return
    raise InputError(
        f"{repo_id!r} is not a Hub repository's name. "
        "Write NAMESPACE/NAME, in letters, digits, '-', '_' and '.'."
    )


def _hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)
