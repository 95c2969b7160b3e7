"""Other repositories: those in the lab's files, and the course's material."""

import re
from functools import partial

from simcore.shell.commands.git.material import StoredRepository, stored_repository
from simcore.shell.commands.git.repository import Repository
from simcore.shell.commands.git.session import Session
from simcore.shell.commands.git.storage.basics import HEADS, REMOTES, GitError, fatal, unsupported
from simcore.shell.commands.git.storage.objects import SHA
from simcore.shell.commands.git.storage.refs import short_name
from simcore.shell.commands.support.walking import join
from simcore.shell.material import host_of, is_known_host
from simcore.shell.text import decode

Remote = Repository | StoredRepository

_OBJECT_FILE = re.compile(r"objects/(?:[0-9a-f]{2}/[0-9a-f]{38}|pack/[^/]+\.(?:pack|idx))")
_OVER_SSH = re.compile(r"ssh://(?:[^@/]+@)?([^/:]+)(?::\d+)?/(.*)|(?:[^@/]+@)?([^/:]+):(?!//)(.*)")
MIRRORING = "+refs/*:refs/*"
UNREADABLE = """fatal: Could not read from remote repository.

Please make sure you have the correct access rights
and the repository exists."""


def remote_names(git: Session) -> list[str]:
    keys = (re.fullmatch(r"remote\.(.+)\.url", key) for key in git.settings)
    return sorted(key[1] for key in keys if key)


def url_of(git: Session, remote: str) -> str:
    return git.settings.get(f"remote.{remote}.url", remote)


def find_remote(git: Session, url: str, base: str) -> Remote | None:
    """`base` is the folder that a relative path starts from."""
    if over_ssh := _OVER_SSH.fullmatch(url):
        host, path = over_ssh[1] or over_ssh[3], over_ssh[2] or over_ssh[4]
        if stored := stored_repository(git.proc, f"https://{host}/{path}"):
            return stored
        raise unsupported(f"remotes that are reached over ssh, such as '{url}'")
    if "://" in url and not url.startswith("file://"):
        if stored := stored_repository(git.proc, url):
            return stored
        if is_known_host(git.proc.kernel.fs, url):
            raise fatal(f"repository '{join(url, '')}' not found")
        raise fatal(f"unable to access '{join(url, '')}': Could not resolve host: {host_of(url)}")
    path = url.removeprefix("file://")
    path = git.absolute(path if path.startswith("/") else join(base, path))
    return Repository.at(git.disk, path) or Repository.at(git.disk, f"{path}.git")


def open_remote(git: Session, remote: str) -> Remote:
    url = url_of(git, remote)
    if found := find_remote(git, url, (git.found and git.found.top) or git.cwd):
        return found
    raise GitError(f"fatal: '{url}' does not appear to be a git repository\n{UNREADABLE}", 128)


def copy_objects(git: Session, source: Remote, target: Repository) -> None:
    """Give `target` the object files that it lacks. Stored content is named and not copied."""
    files = git.disk.files

    def copy(name: str) -> str:
        path = f"{target.folder}/{name}"
        git.proc.charge(40)
        if not files.find(path):
            git.disk.prepare(path)
            source.copy(name, path)
        return ""

    listed = git.kept(
        "objects", lambda: "\n".join(filter(_OBJECT_FILE.fullmatch, source.names("objects")))
    )
    # A pack must be there before its index.
    for name in sorted(filter(None, listed.split("\n")), reverse=True):
        git.kept(name, partial(copy, name))
    if cut := SHA.findall(decode(source.read("shallow") or b"")):
        set_shallow(
            target, target.objects.shallow | {sha for sha in cut if not is_whole(target, sha)}
        )


def is_whole(repo: Repository, sha: str) -> bool:
    """Whether the commit's parents are there, even if it counts as shallow."""
    header = repo.objects[sha].data.partition(b"\n\n")[0] if sha in repo.objects else b""
    return all(
        parent in repo.objects for parent in re.findall(r"(?m)^parent (\w{40})$", decode(header))
    )


def set_shallow(repo: Repository, commits: set[str]) -> None:
    repo.write("shallow", "".join(f"{sha}\n" for sha in sorted(commits)) or None)
    repo.objects.cut_at(commits)


def tracking_ref(git: Session, remote: str, ref: str) -> str | None:
    """Our ref that follows a branch of the remote."""
    spec = git.settings.get(f"remote.{remote}.fetch", "")
    if spec == MIRRORING:
        return ref
    is_followed = ref.startswith(HEADS) and spec.lstrip("+").partition(":")[0] in (f"{HEADS}*", ref)
    return f"{REMOTES}{remote}/{short_name(ref)}" if is_followed else None


def stale_refs(git: Session, remote: str, source: Remote) -> list[str]:
    """Our refs that follow branches which the remote no longer has."""
    prefix = f"{REMOTES}{remote}/"
    return [
        ref
        for ref in git.refs.under(prefix)
        if not (git.refs.target(ref) or source.refs.get(HEADS + ref.removeprefix(prefix)))
    ]


def add_remote(git: Session, name: str, url: str, branch: str = "*") -> None:
    with git.configuring() as config:
        config.set(f"remote.{name}.url", url)
        config.set(f"remote.{name}.fetch", f"+{HEADS}{branch}:{REMOTES}{name}/{branch}")


def follow(git: Session, branch: str, upstream: str) -> str:
    """Make `branch` pull from the ref `upstream`, and give the line that says so."""
    remote, _, name = short_name(upstream).partition("/")
    if not upstream.startswith(REMOTES):
        remote, name = ".", short_name(upstream)
    with git.configuring() as config:
        config.set(f"branch.{branch}.remote", remote)
        config.set(f"branch.{branch}.merge", HEADS + name)
    return f"branch '{branch}' set up to track '{short_name(upstream)}'."
