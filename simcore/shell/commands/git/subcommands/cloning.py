"""git clone."""

from simcore.shell.commands.git.history import ancestry
from simcore.shell.commands.git.material import StoredRepository
from simcore.shell.commands.git.recording import move_head
from simcore.shell.commands.git.remotes import (
    MIRRORING,
    Remote,
    add_remote,
    copy_objects,
    find_remote,
    follow,
    set_shallow,
)
from simcore.shell.commands.git.repository import Repository
from simcore.shell.commands.git.session import Session, number_of
from simcore.shell.commands.git.storage.basics import (
    HEADS,
    REMOTES,
    TAGS,
    GitError,
    fatal,
    unsupported,
)
from simcore.shell.commands.git.storage.refs import packed_text, short_name
from simcore.shell.commands.git.subcommands.switching import DETACHING
from simcore.shell.commands.git.worktree import Worktree
from simcore.shell.fs import FsError
from simcore.shell.options import Args
from simcore.shell.text import decode


def _folder_for(url: str, is_bare: bool) -> str:
    name = url.rstrip("/").removesuffix("/.git").replace(":", "/").rpartition("/")[2]
    return name.removesuffix(".git") + ".git" * is_bare


def _cut(git: Session, tip: str, depth: int) -> set[str]:
    """Keep only `depth` generations of commits, and give those."""
    level, kept = {tip}, {tip}
    while level and (depth := depth - 1):
        level = {parent for sha in sorted(level) for parent in ancestry(git, sha)[1]} - kept
        kept |= level
    set_shallow(git.repo, git.objects.shallow | level)
    return kept


def _copy_refs(git: Session, args: Args, source: Remote, url: str, chosen: str, depth: int) -> None:
    origin, sha = args.get("origin") or "origin", source.refs.get(chosen)
    branches, tags = source.refs.under(HEADS), {} if "no-tags" in args else source.refs.under(TAGS)
    is_single = bool(depth or "single-branch" in args)
    if is_single:
        branches = {ref: tip for ref, tip in branches.items() if ref == chosen}
    if depth and sha:
        kept = _cut(git, git.objects.peel(sha), depth)
        tags = {ref: tip for ref, tip in tags.items() if git.objects.peel(tip) in kept}
    if "bare" in args:
        with git.configuring() as config:
            config.set(f"remote.{origin}.url", url)
            if "mirror" in args:
                config.set(f"remote.{origin}.fetch", MIRRORING)
                config.set(f"remote.{origin}.mirror", "true")
    else:
        add_remote(git, origin, url, short_name(chosen) if is_single else "*")
        if (usual := source.refs.target("HEAD")) in branches:
            git.repo.write(
                f"{REMOTES}{origin}/HEAD", f"ref: {REMOTES}{origin}/{short_name(usual or '')}\n"
            )
        branches = {f"{REMOTES}{origin}/{short_name(ref)}": tip for ref, tip in branches.items()}
    git.repo.write("packed-refs", decode(packed_text(branches | tags)))


def _create(git: Session, folder: str, branch: str, is_bare: bool) -> Repository:
    path = git.absolute(folder)

    def make() -> str:
        try:
            Repository.create(git.disk, path, branch, is_bare)
        except FsError as error:
            raise fatal(f"could not create work tree dir '{folder}': {error}") from None
        return ""

    git.kept("made", make)
    return Repository(git.disk, path, "") if is_bare else Repository(git.disk, f"{path}/.git", path)


def clone(git: Session) -> None:
    args = git.parse("[OPTION]... REPOSITORY [FOLDER]", """
        -b --branch=NAME  start on this branch or tag
        --depth=NUMBER  keep only this many commits, of one branch
        --single-branch  follow only one branch
        -o --origin=NAME  call the remote this, and not origin
        --bare  make a repository without a working tree
        --mirror  the same, as a copy to keep
        -n --no-checkout  leave the working tree empty
        --no-tags  leave out the tags
        --recurse-submodules --recursive  accepted if there are no submodules
        -q --quiet  print nothing
    """)  # fmt: skip
    args = Args(args.options + [("bare", "")] * ("mirror" in args), args.operands)
    words, is_bare = args.operands + (git.paths or []), "bare" in args
    if not 0 < len(words) < 3:
        problem = "Too many arguments." if words else "You must specify a repository to clone."
        raise GitError(f"fatal: {problem}\n\nusage: git clone [<options>] [--] <repo> [<dir>]", 129)
    url, folder = [*words, _folder_for(words[0], is_bare)][:2]
    depth, is_path = number_of(args.get("depth") or "0"), ":" not in url.partition("/")[0]
    if "depth" in args and not depth:
        raise fatal(f"depth {args['depth']} is not a positive number")
    if is_path and not find_remote(git, url, git.cwd):
        raise fatal(f"repository '{url}' does not exist")
    inode = git.disk.files.find(git.absolute(folder))
    if git.kept("taken", lambda: "yes" * bool(inode and (inode.entries or not inode.is_dir))):
        raise fatal(f"destination path '{folder}' already exists and is not an empty directory.")
    git.tell(f"Cloning into {'bare repository ' * is_bare}'{folder}'...", fd=2)
    if not (source := find_remote(git, url, git.cwd)):
        raise fatal(f"'{url.removeprefix('file://')}' does not appear to be a git repository")
    chosen = source.refs.target("HEAD") or "HEAD"
    if name := args.get("branch"):
        chosen = next(filter(source.refs.get, (HEADS + name, TAGS + name)), "")
        if not chosen:
            raise fatal(f"Remote branch {name} not found in upstream origin")
    if depth and is_path:
        git.err("warning: --depth is ignored in local clones; use file:// instead.")
    git.found = _create(git, folder, source.refs.branch or "master", is_bare)
    copy_objects(git, source, git.repo)
    if is_path and not url.startswith("/"):
        url = f"{git.cwd}/{url}"
    _copy_refs(git, args, source, url, chosen, 0 if is_path else depth)
    if not source.refs.under(HEADS):
        git.err("warning: You appear to have cloned an empty repository.")
    git.tell(*["done."] * is_path, fd=2)
    if not is_bare:
        git.effects.source = source.url if isinstance(source, StoredRepository) else ""
        _check_out(git, args, source, url, chosen)


def _check_out(git: Session, args: Args, source: Remote, url: str, chosen: str) -> None:
    sha, branch = source.refs.get(chosen), short_name(chosen) if chosen.startswith(HEADS) else None
    if not sha and source.refs.under(HEADS):
        git.err("warning: remote HEAD refers to nonexistent ref, unable to checkout")
    elif branch:
        follow(git, branch, f"{REMOTES}{args.get('origin') or 'origin'}/{branch}")
    if sha:
        sha, tree = git.objects.peel(sha), Worktree(git)
        if "no-checkout" not in args:
            tree.index.entries = git.objects.files(sha)
            tree.save({**tree.index.entries})
        move_head(git, sha, f"clone: from {url}", branch)
        git.err(*[DETACHING.format(sha)] * (not branch and git.is_on("advice.detachedHead", True)))
        if "recurse-submodules" in args and ".gitmodules" in tree.index.entries:
            raise unsupported("submodules, so their folders are empty")
