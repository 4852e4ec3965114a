"""As much of the Hugging Face Hub as its real client needs to download and commit files, on loopback."""

import base64
import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Hub(ThreadingHTTPServer):
    """Holds `repos[name][revision][file]`. A Space's name begins with `spaces/`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos, self.settings, self.variables, self.asked = {}, {}, {}, []
        self.status, self.cut_short, self.may_answer = 200, set(), threading.Event()
        self.may_answer.set()
        self.refusals = {}  # a status and the Hub's words, by a repo's name

    def commit(self, repo, files, branch="main"):
        revisions = self.repos.setdefault(repo, {})
        files = revisions.get(branch, {}) | files
        revisions[branch] = revisions[commit_of(files)] = files
        return commit_of(files)


def commit_of(files):
    return hashlib.sha1(b"".join(name.encode() + content for name, content in sorted(files.items()))).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        match self.path.split("/")[1:]:
            case ["api", kind, owner, name, *check]:  # a repo's details, or whether it may be written to
                repo = f"{'spaces/' * (kind == 'spaces')}{owner}/{name}"
                if check and repo in self.server.refusals:
                    return self.refuse(repo)
                exists = repo in self.server.repos or repo in self.server.settings
                return self.answer(json.dumps({"id": f"{owner}/{name}"}).encode(), status=200 if exists else 404)
        repo, _, rest = self.path[1:].partition("/resolve/")
        revision, _, name = rest.partition("/")
        files = self.server.repos.get(repo, {}).get(revision, {})
        if name not in files:
            return self.answer(b"", status=404, headers={"X-Error-Code": "EntryNotFound" if files else "RepoNotFound"})
        headers = {"X-Repo-Commit": commit_of(files), "ETag": f'"{hashlib.sha1(files[name]).hexdigest()}"'}
        return self.answer(files[name], headers=headers, cut_short=name in self.server.cut_short)

    do_HEAD = do_GET

    def do_POST(self):
        hub, reply = self.server, {}
        sent, *lines = map(json.loads, self.rfile.read(int(self.headers["Content-Length"])).splitlines())
        match self.path.split("/")[2:]:
            case ["repos", "create"]:
                repo = f"{'spaces/' * (sent['type'] == 'space')}{sent['organization']}/{sent['name']}"
                if repo in hub.refusals:
                    return self.refuse(repo)
                hub.settings[repo], reply = sent, {"url": f"{hub.url}/{repo}"}
            case [_, _, _, "preupload", _]:
                reply = {"files": [file | {"uploadMode": "regular", "shouldIgnore": False} for file in sent["files"]]}
            case [kind, owner, name, "commit", _]:
                repo = f"{'spaces/' * (kind == 'spaces')}{owner}/{name}"
                files = {line["value"]["path"]: base64.b64decode(line["value"]["content"]) for line in lines}
                commit = hub.commit(repo, files)
                reply = {"commitOid": commit, "commitUrl": f"{hub.url}/{repo}/commit/{commit}"}
            case ["spaces", _, _, "variables"]:
                hub.variables[sent["key"]] = sent["value"]
        return self.answer(json.dumps(reply).encode())

    def refuse(self, repo):
        status, words = self.server.refusals[repo]
        self.answer(json.dumps({"error": words}).encode(), status=status)

    def answer(self, content, status=200, headers=None, cut_short=False):
        self.server.asked.append(self.path)
        self.server.may_answer.wait()
        self.send_response(status if self.server.status == 200 else self.server.status)
        for name, value in {**(headers or {}), "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(b"" if cut_short else content)

    def log_message(self, *_):
        pass
