"""getfattr and setfattr, on a file system without extended attributes."""

from simcore.shell.command import UsageError
from simcore.shell.commands.support.declaring import command, options
from simcore.shell.fs import FsError
from simcore.shell.kernel import Process
from simcore.shell.options import Args


@command(
    "getfattr",
    "print extended attributes, of which files here have none",
    usage="[-dR] [-n NAME] [-m PATTERN] FILE...",
    aliases=("setfattr",),
    manual="setfattr fails, as on a network file system that does not keep them.",
    usage_status=2,
    options=options("""
        -n --name=NAME  print this one
        -d --dump  print all of them
        -m --match=PATTERN  print those whose names match
        -R --recursive  go into folders
        -h --no-dereference  look at a link itself
        -e --encoding=NAME
        -v --value=VALUE
        -x --remove=NAME
        -L --logical
        -P --physical
        --absolute-names
        --only-values
    """),
)
def getfattr(proc: Process, args: Args) -> int:
    if not args.operands:
        raise UsageError("missing operand")
    status = 0
    for path in args.operands:
        try:
            proc.files.stat(path, follow="no-dereference" not in args)
        except FsError as error:
            proc.error(f"{path}: {error}")
        else:
            if proc.name == "setfattr":
                proc.error(f"{path}: Operation not supported")
            elif "name" in args:
                proc.warn(f"{path}: {args['name']}: No such attribute\n")
            else:
                continue
        status = 1
    return status
