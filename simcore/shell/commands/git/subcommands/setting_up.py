"""git init."""

from typing import Final

from simcore.shell.commands.git.repository import Repository
from simcore.shell.commands.git.session import Session, at_most
from simcore.shell.commands.git.storage.basics import fatal
from simcore.shell.commands.git.storage.refs import is_valid
from simcore.shell.fs import FsError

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
