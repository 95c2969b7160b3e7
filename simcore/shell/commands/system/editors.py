"""Commands that hand the screen to the browser: edit and clear."""

from simcore.shell.command import CommandError
from simcore.shell.commands.support.declaring import command
from simcore.shell.commands.support.walking import dir_name
from simcore.shell.fs import READ, Errno, FsError
from simcore.shell.kernel import Edit, Process
from simcore.shell.options import Args

CLEAR_SCREEN = "\x1b[H\x1b[2J"


@command(
    "edit",
    "open a file in the editor beside the terminal",
    usage="FILE...",
    manual="emacs opens the same editor. The prompt comes back at once, so save the file before "
    "you use it. nano and vi run in the terminal itself.",
    aliases=("emacs",),
    raw=True,
)
def edit(proc: Process, args: Args) -> int:
    paths = [word for word in args.operands if not word.startswith(("-", "+"))]
    if not paths:
        raise CommandError(f"name the file to open, as in: {proc.name} job.sh")
    if proc.group and not proc.isatty(0):
        raise CommandError("a batch job has no terminal to open an editor on")
    files = proc.files
    for path in paths[:10]:
        try:
            real = files.realpath(path)
            inode = files.find(real)
            if inode is None:
                files.enter(dir_name(real))
            elif not inode.is_file or not files.may(inode, READ):
                raise FsError(Errno.EISDIR if inode.is_dir else Errno.EACCES)
        except FsError as error:
            raise CommandError(f"{path}: {error}") from None
        if real.startswith("/tmp/") and proc.group:
            raise CommandError(f"{path}: the editor cannot reach this node's /tmp; copy it home")
        proc.post(Edit(files.place(real)))
    return 0


@command("clear", "clear the terminal", operands=(), aliases=("reset",), raw=True)
def clear(proc: Process, args: Args) -> int:
    proc.write(CLEAR_SCREEN + ("" if "-x" in args.operands else "\x1b[3J"))
    return 0
