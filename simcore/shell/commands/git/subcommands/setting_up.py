"""git init and git config."""

from typing import Final

from simcore.shell.commands.git.matching import searcher
from simcore.shell.commands.git.recording import run_editor
from simcore.shell.commands.git.repository import Repository
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import GitError, fatal
from simcore.shell.commands.git.storage.config import canonical
from simcore.shell.commands.git.storage.refs import is_valid
from simcore.shell.fs import FsError
from simcore.shell.options import Args

_ABOUT_MASTER: Final = """\
Using 'master' as the name for the initial branch. This default branch name
is subject to change. To configure the initial branch name to use in all
of your new repositories, which will suppress this warning, call:

\tgit config --global init.defaultBranch <name>

Names commonly chosen instead of 'master' are 'main', 'trunk' and
'development'. The just-created branch can be renamed via this command:

\tgit branch -m <name>"""


def init(git: Session) -> None:
    args = git.parse("[OPTION]... [FOLDER]", """
        -b --initial-branch=NAME  the name of the first branch
        --bare  make a repository without a working tree, to push to
        -q --quiet  print nothing
    """)  # fmt: skip
    at_most(git, args.operands, 1)
    folder = (args.operands or ["."])[0]
    path, branch = (
        git.absolute(folder),
        args.get("initial-branch") or git.setting("init.defaultBranch"),
    )
    if branch and not is_valid(branch):
        raise fatal(f"invalid initial branch name: '{branch}'")
    is_new = not git.disk.files.find(f"{path}/HEAD" if "bare" in args else f"{path}/.git/HEAD")
    try:
        repo = Repository.create(git.disk, path, branch or "master", "bare" in args)
    except FsError as error:
        raise fatal(f"cannot mkdir {folder}: {error}") from None
    if is_new and not branch and not git.is_quiet:
        git.hint(_ABOUT_MASTER)
    if not is_new and "initial-branch" in args:
        git.err(f"warning: re-init: ignored --initial-branch={branch}")
    git.tell(
        f"{'Initialized empty' if is_new else 'Reinitialized existing'} "
        f"Git repository in {repo.folder}/"
    )


def config(git: Session) -> int:
    args = git.parse("[OPTION]... [NAME [VALUE]]", """
        --global  use your own file, ~/.gitconfig
        --local  use the repository's file
        -l --list  list the settings
        --show-origin  also name the file of each
        --get  print one setting
        --add  add a value, and keep the others of that name
        --replace-all  replace every value of that name
        --unset --unset-all  remove a setting
        -e --edit  open the file in the editor
    """)  # fmt: skip
    writes = len(args.operands) > 1 or "unset" in args or "edit" in args
    if "global" not in args and not git.found and (writes or "local" in args):
        raise fatal(
            "not in a git directory"
            if writes
            else "--local can only be used inside a git repository"
        )
    path = git.global_config if "global" in args else git.found.config_path if git.found else ""
    if "edit" in args:
        run_editor(git, path, None)
        return 0
    if not writes:
        return _show(git, args, path if "global" in args or "local" in args else "")
    at_most(git, args.operands, 3, 1)  # a third is a pattern for the old value
    key = args.operands[0]
    if "unset" in args:
        with git.disk.editing(path) as file:
            was_set = file.unset(key)
        return 0 if was_set else 5
    with git.disk.editing(path) as file:
        values = [value for known, value in file.items() if known == canonical(key)]
        if len(values) > 1 and "replace-all" in args:
            file.unset(key)
        elif len(values) > 1 and "add" not in args:
            raise GitError(
                f"warning: {key} has multiple values\n"
                "error: cannot overwrite multiple values with a single value\n"
                f"       Use a regexp, --add or --replace-all to change {key}.", 5,
            )  # fmt: skip
        is_new = "add" in args or not all(_fits(git, args.operands[2:], value) for value in values)
        file.set(key, args.operands[1], is_new)
    return 0


def _fits(git: Session, patterns: list[str], value: str) -> bool:
    return all(searcher(git, pattern, extended=True)(value) for pattern in patterns)


def _show(git: Session, args: Args, only: str) -> int:
    at_most(git, args.operands, *((0, 0) if "list" in args else (1, 1)))
    if only and "list" in args and git.disk.read(only) is None:
        raise fatal(f"unable to read config file '{only}': No such file or directory")
    rows = []
    for file in [git.disk.config(only)] if only else git.config_files():
        name = (
            ".git/config"
            if git.found and file.path == f"{git.found.top}/.git/config"
            else file.path
        )
        rows += [(f"file:{name}\t", *item) for item in file.items()]
    rows += [("command line:\t", *item) for item in git.overrides.items() if not only]
    if "list" in args:
        git.out(
            *(origin * ("show-origin" in args) + f"{key}={value}" for origin, key, value in rows)
        )
        return 0
    try:
        wanted = canonical(args.operands[0])
    except GitError as error:
        raise GitError(str(error), 1) from None
    found = [
        origin * ("show-origin" in args) + value for origin, key, value in rows if key == wanted
    ]
    git.out(*found[-1:])
    return int(not found)
