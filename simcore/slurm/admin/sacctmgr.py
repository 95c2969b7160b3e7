"""sacctmgr: accounts, users, associations and qualities of service."""

from msgspec.structs import replace

from simcore.execution.executor import Executor
from simcore.shell.command import Outcome, Progress, Task, Wait
from simcore.shell.kernel import Process
from simcore.shell.options import Option
from simcore.slurm import VERSION
from simcore.slurm.admin.edits import NO_USER_MODIFIED, Database, Edit, read_pairs
from simcore.slurm.admin.listings import show
from simcore.slurm.errors import RejectedError, not_simulated
from simcore.slurm.views.view import View, failure, keyword, slurm_command

_VERBS = {
    "show": "show", "list": "show", "add": "add", "create": "add", "modify": "modify",
    "update": "modify", "delete": "delete", "remove": "delete", "version": "version",
    **dict.fromkeys(("archive", "clear", "dump", "load", "reconfigure", "rollup", "shutdown"), ""),
}  # fmt: skip
_ENTITIES = {"accounts": "account", "acct": "account", "users": "user", "qos": "qos"}
_OTHER_ENTITIES = ("clusters", "coordinator", "federation", "job", "reservation", "resource")

_MANUAL = """\
An association is a user's place in an account. It holds their shares, their limits and the
qualities of service (QOS) that they may ask for.

    sacctmgr show assoc user=$USER format=account,qos,maxjobs
    sacctmgr show qos format=name,priority,maxwall,usagefactor
    sacctmgr show user|account|cluster|event|reservation|tres

Operators can also change them. -1 clears a limit. Limits apply only where slurm.conf has
AccountingStorageEnforce=limits.

    sacctmgr add account physics fairshare=10
    sacctmgr add user NAME account=physics
    sacctmgr add qos high priority=100 maxwall=1:00:00
    sacctmgr modify user NAME set qos+=high maxjobs=4
    sacctmgr delete user NAME account=physics"""


def _commit(proc: Process, database: Database) -> int:
    controller = proc.service(Executor).controller
    proc.charge(len(controller.jobs) * 30 + len(database.associations) ** 2 // 8)
    spec = replace(
        controller.spec,
        accounts=tuple(database.accounts),
        associations=tuple(database.associations),
        qos=tuple(database.qos),
    )
    controller.reconfigure(spec, "slurmdbd")
    return 0


class Confirmation(Task, tag="sacctmgr"):
    database: Database

    def step(self, proc: Process) -> Progress:
        answer = proc.read(0, delimiter=b"\n")
        if answer is None:
            return Wait(read=(0,))
        if not proc.isatty(0):
            proc.print(proc.prompt)
        if answer[:1] in (b"y", b"Y"):
            return _commit(proc, self.database)
        proc.print(" Changes Discarded")
        return 0


def _edit(view: View, verb: str, words: list[str]) -> Edit:
    typed = keyword(words[0], (*_ENTITIES, *_OTHER_ENTITIES)) if words else None
    if typed is None:
        raise failure(f"No valid entity in {verb} command")
    if typed not in _ENTITIES:
        raise not_simulated(f"sacctmgr {verb} {typed}")
    entity = _ENTITIES[typed]
    parts: dict[str, list[str]] = {"where": [], "set": []}
    current = parts["where"]
    for word in words[1:]:
        if verb == "modify" and word.lower() in parts:
            current = parts[word.lower()]
        else:
            current.append(word)
    edit, where = Edit(view, entity), read_pairs(entity, parts["where"])
    if verb == "modify":
        edit.modify(where, read_pairs(entity, parts["set"]))
    else:
        (edit.add if verb == "add" else edit.delete)(where)
    return edit


def _denial(verb: str, edit: Edit) -> RejectedError:
    if verb == "add" and edit.entity != "qos":
        return failure(f" error: Only admins/operators/coordinators can add {edit.entity}s")
    if verb == "modify" and edit.entity == "user":
        return failure(NO_USER_MODIFIED)
    return RejectedError(
        "Your user doesn't have privilege to perform this action",
        after=" Error with request: Access/permission denied",
    )


@slurm_command(
    "sacctmgr",
    "show or change accounts, users and qualities of service",
    usage="[OPTION]... show|add|modify|delete ENTITY [KEY=VALUE]...",
    manual=_MANUAL,
    operands=("show", "add", "modify", "delete", "account", "assoc", "user", "qos", "event"),
    shared="ruled",
    options=[
        Option("-s --associations", "add the associations to a list of users or accounts"),
        Option("-h --help", "show this help"),
        Option("-i --immediate", "do not ask before changing anything"),
        Option("-Q --quiet", "do not report the changes"),
        Option("-r --readonly", "refuse to change anything"),
    ],
)
def sacctmgr(view: View) -> Outcome:
    if not view.args.operands:
        raise not_simulated("Interactive sacctmgr")
    typed, *words = view.args.operands
    name = keyword(typed, _VERBS, 3)
    if name is None:
        raise failure(f"invalid keyword: {typed}")
    verb = _VERBS[name]
    if verb == "show":
        return show(view, words)
    if verb == "version":
        view.proc.print(VERSION)
        return 0
    if not verb:
        raise not_simulated(f"sacctmgr {name}")
    if "readonly" in view.args:
        raise failure("Can't run this command in readonly mode.")
    edit = _edit(view, verb, words)
    if not (view.is_operator or edit.is_users_own):
        raise _denial(verb, edit)
    database = edit.database
    if "quiet" not in view.args:
        view.proc.print("\n".join(edit.lines))
    if "immediate" in view.args:
        return _commit(view.proc, database)
    view.proc.print("Would you like to commit changes? (You have 30 seconds to decide)")
    view.proc.prompt = "(N/y): "
    return Confirmation(database)
