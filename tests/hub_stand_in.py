"""A loopback stand-in for the Hugging Face Hub: the routes that the real client uses.

    with hub_stand_in() as url:   # This process, and any that it starts, now talk to it.
        ...

Pass a `Hub()` to look at its repositories, or to make it fail.
"""

import base64
import hashlib
import json
import os
import re
from contextlib import contextmanager
from dataclasses import dataclass, field
from unittest import mock
from urllib.parse import unquote, urlsplit

from huggingface_hub import constants

from tests.loopback import serve

TOKEN = "hf_stand_in"
_REPO = r"([^/]+/[^/]+)"


@dataclass
class Repo:
    private: bool = False
    commits: list = field(default_factory=lambda: [{".gitattributes": b"*.png filter=lfs\n"}])

    @property
    def files(self):
        return self.commits[-1]

    @property
    def sha(self):
        return f"{len(self.commits):040x}"

    def at(self, revision):
        return self.files if revision == "main" else self.commits[int(revision, 16) - 1]


class NoSuchRepoError(Exception):
    pass


@dataclass
class Hub:
    repos: dict = field(default_factory=dict)  # By (type, id).
    lfs: dict = field(default_factory=dict)
    refuse: str | None = None  # Requests whose path contains this are answered 403.
    url: str = ""

    def answer(self, method, path, headers, body):
        path = unquote(urlsplit(path).path)
        if self.refuse and self.refuse in path:
            return 403, {"error": "Refused"}, {"X-Error-Message": "Refused"}
        if method in ("POST", "DELETE") and headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {}, {"X-Error-Message": "Invalid credentials in Authorization header"}
        for pattern, route in (
            ("/api/repos/(create|delete)", self.manage),
            ("/api/validate-yaml", lambda body: (200, {}, {})),
            (f"/api/(model|dataset)s/{_REPO}(?:/revision/[^/]+)?", self.info),
            (f"/api/(model|dataset)s/{_REPO}/tree/([^/]+)", self.tree),
            (f"/api/(model|dataset)s/{_REPO}/preupload/main", self.preupload),
            (f"/api/(model|dataset)s/{_REPO}/commit/main", self.commit),
            (r"/.+\.git/info/lfs/objects/batch", self.lfs_batch),
            ("/lfs/([0-9a-f]+)", self.lfs_upload),
            (f"/(?:(dataset)s/)?{_REPO}/resolve/([^/]+)/(.+)", self.resolve),
        ):
            if match := re.fullmatch(pattern, path):
                try:
                    return route(body, *match.groups())
                except NoSuchRepoError:
                    return 404, {}, {"X-Error-Code": "RepoNotFound"}
        return 404, {"error": f"The stand-in has no route {path}"}, {}

    def repo(self, kind, name):
        if (key := (kind or "model", name)) not in self.repos:
            raise NoSuchRepoError
        return self.repos[key]

    def manage(self, body, action):
        sent = json.loads(body)
        kind, name = key = sent.get("type", "model"), f"{sent['organization']}/{sent['name']}"
        if action == "delete":
            del self.repos[key]
            return 200, {}, {}
        reply = {"url": f"{self.url}/{'datasets/' * (kind == 'dataset')}{name}"}
        if key in self.repos:
            return 409, reply, {}
        self.repos[key] = Repo(private=sent.get("visibility") == "private")
        return 200, reply, {}

    def info(self, body, kind, name):
        repo = self.repo(kind, name)
        siblings = [{"rfilename": path} for path in repo.files]
        return 200, {"id": name, "sha": repo.sha, "private": repo.private, "siblings": siblings}, {}

    def tree(self, body, kind, name, revision):
        entries = [
            {"type": "file", "path": path, "size": len(content), "oid": _git_oid(content)}
            for path, content in self.repo(kind, name).at(revision).items()
        ]
        return 200, entries, {}

    def preupload(self, body, kind, name):
        held, files = self.repo(kind, name).files, []
        for file in json.loads(body)["files"]:
            large = file["path"].endswith((".safetensors", ".png", ".gguf"))
            oid = (_sha256 if large else _git_oid)(held.get(file["path"], b"absent"))
            mode = "lfs" if large else "regular"
            files.append(
                {"path": file["path"], "uploadMode": mode, "shouldIgnore": False, "oid": oid}
            )
        return 200, {"files": files}, {}

    def lfs_batch(self, body):
        objects = [
            {**wanted, "actions": {"upload": {"href": f"{self.url}/lfs/{wanted['oid']}"}}}
            for wanted in json.loads(body)["objects"]
        ]
        return 200, {"transfer": "basic", "objects": objects}, {}

    def lfs_upload(self, body, oid):
        self.lfs[oid] = body
        return 200 if _sha256(body) == oid else 400, {}, {}

    def commit(self, body, kind, name):
        repo = self.repo(kind, name)
        files = dict(repo.files)
        for line in map(json.loads, body.splitlines()):
            key, value = line["key"], line["value"]
            if key == "header" and value.get("parentCommit", repo.sha) != repo.sha:
                return 412, {"error": "A commit has happened since"}, {}
            if key == "file":
                files[value["path"]] = base64.b64decode(value["content"])
            if key == "lfsFile":
                files[value["path"]] = self.lfs[value["oid"]]
            if key == "deletedFile":
                del files[value["path"]]
        repo.commits.append(files)
        page = f"{self.url}/{'datasets/' * (kind == 'dataset')}{name}/commit/{repo.sha}"
        return 200, {"commitUrl": page, "commitOid": repo.sha}, {}

    def resolve(self, body, kind, name, revision, path):
        repo = self.repo(kind, name)
        headers = {"X-Repo-Commit": repo.sha if revision == "main" else revision}
        if (content := repo.at(revision).get(path)) is None:
            return 404, {}, {**headers, "X-Error-Code": "EntryNotFound"}
        return 200, content, {**headers, "ETag": f'"{_git_oid(content)}"'}


@contextmanager
def hub_stand_in(hub=None):
    """Serve `hub`, point the client at it with a valid token, and yield its URL."""
    hub = hub or Hub()
    with serve(hub.answer) as hub.url:
        environment = {
            "HF_ENDPOINT": hub.url,
            "HF_TOKEN": TOKEN,
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_OFFLINE": "0",
        }
        # The client reads its environment once, on import.
        settings = {
            "ENDPOINT": hub.url,
            "HUGGINGFACE_CO_URL_TEMPLATE": hub.url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_DISABLE_XET": True,
            "HF_HUB_OFFLINE": False,
        }
        with mock.patch.dict(os.environ, environment), mock.patch.multiple(constants, **settings):
            yield hub.url


def _git_oid(content):
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _sha256(content):
    return hashlib.sha256(content).hexdigest()
