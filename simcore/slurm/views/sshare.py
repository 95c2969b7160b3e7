"""sshare: shares, past use and fair-share factors."""

from collections import Counter
from collections.abc import Mapping

from simcore.cluster.states import JobState
from simcore.scheduling.fairtree import Share
from simcore.shell.options import Option
from simcore.slurm.errors import not_simulated
from simcore.slurm.text.tables import Field, fixed, name_list
from simcore.slurm.text.tres import tracked_tres, tres_text
from simcore.slurm.views.jobs import JobRow
from simcore.slurm.views.view import View, named_columns, slurm_command
from simcore.units import MINUTE

_DEFAULT = "account,user,{}rawshares,normshares,rawusage,effectvusage,fairshare"
_LONG = (
    "account,user,{}rawshares,normshares,rawusage,normusage,effectvusage,fairshare,levelfs,"
    "grptresmins,tresrunmins"
)


def _committed(view: View, share: Share) -> Counter[str]:
    """The resource minutes that its running jobs may still use."""
    minutes: Counter[str] = Counter()
    for job in view.visible_jobs(everything=True):
        if job.state is not JobState.RUNNING:
            continue
        own = (job.account, job.user) == (share.account, share.user)
        above = (account.name for account in view.controller.accounts.ancestors(job.account))
        if own or (not share.user and share.account in above):
            row = JobRow(view, job)
            left = -(-(row.time_left() or 0) // MINUTE)
            minutes.update({name: count * left for name, count in row.tres().items()})
    return minutes


def _past_use(_: Share) -> str:
    raise not_simulated("GrpTRESRaw, the past use of each resource,")


def _fields(view: View, indented: bool, top: int) -> dict[str, Field[Share]]:
    def account(share: Share) -> str:
        return " " * max(share.depth - top, 0) * indented + share.account

    def below_root(share: Share, text: object) -> object:
        return text if share.depth else ""

    def every(minutes: Mapping[str, int]) -> str:
        return ",".join(f"{name}={minutes.get(name, 0)}" for name in tracked_tres(view.spec))

    def budget(share: Share) -> str:
        known = view.controller.accounts
        holder = (
            known.associations.get((share.user, share.account)) or known.accounts[share.account]
        )
        return tres_text(holder.limits.group_tres_minutes, memory=str)

    fields: list[Field[Share]] = [
        Field("Account", account, -20),
        fixed("Cluster", view.spec.name),
        Field("EffectvUsage", lambda s: f"{s.effective_usage:f}", 13),
        Field("FairShare", lambda s: f"{s.fairshare:f}" if s.user else ""),
        Field("GrpTRESMins", budget, 30),
        Field("GrpTRESRaw", _past_use, 30),
        Field("ID", lambda s: view.association_ids[s.account, s.user], 6),
        Field("LevelFS", lambda s: below_root(s, f"{s.level_fs:f}")),
        Field("NormShares", lambda s: f"{s.norm_shares:f}", 11),
        Field("NormUsage", lambda s: below_root(s, f"{s.norm_usage:f}"), 11),
        fixed("Partition", "", 12),
        Field("RawShares", lambda s: below_root(s, s.raw_shares)),
        Field("RawUsage", lambda s: int(s.raw_usage), 11),
        Field("TRESRunMins", lambda s: every(_committed(view, s)), 30),
        Field("User", lambda s: s.user),
    ]
    return {field.title.lower(): field for field in fields}


@slurm_command(
    "sshare",
    "show shares, past use and fair-share factors",
    manual="NormShares is the part of its parent that an account or user is entitled to, and\n"
    "EffectvUsage the part that it has used lately. RawUsage is in billed CPU-seconds, and fades\n"
    "with PriorityDecayHalfLife. FairShare, from 0 to 1, ranks the users and feeds the priority\n"
    "that sprio shows: those who have used less than their share come first.",
    shared="ruled clusters",
    options=[
        Option("-A --accounts=ACCOUNTS", "only these accounts"),
        Option("-a --all", "every user"),
        Option("-o --format=FIELDS", "the columns: account,user,fairshare"),
        Option("-e --helpformat", "list the fields"),
        Option("-l --long", "more columns"),
        Option("-m --partition", "add a column for the partition"),
        Option("-u --users=USERS", "these users in place of you"),
        Option("-U --Users", "leave out the lines of accounts"),
        Option("-n -h --noheader", "leave out the header"),
    ],
)
def sshare(view: View) -> int:
    args = view.args
    if "helpformat" in args:
        view.proc.write(name_list((field.title for field in _fields(view, False, 0).values()), 17))
        return 0
    view.announce_cluster()
    users = None if "all" in args else view.names("users") or {view.proc.user}
    accounts = {name.lower() for name in view.names("accounts") or ()}
    shares = [
        share
        for share in view.controller.shares()
        if (not accounts or share.account in accounts)
        and ((users is None or share.user in users) if share.user else "Users" not in args)
    ]
    top = min((share.depth for share in shares), default=0)
    layout = (_LONG if "long" in args else _DEFAULT).format("partition," * ("partition" in args))
    fields = _fields(view, "Users" not in args, top)
    view.print_ruled(named_columns(args.get("format") or layout, fields), shares)
    return 0
