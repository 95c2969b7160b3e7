"""sacctmgr show."""

from collections.abc import Callable, Iterator
from typing import Final

from simcore.cluster.conf.keys import read_list
from simcore.cluster.conf.values import long_duration
from simcore.cluster.spec import Account, Association, Limits, Qos
from simcore.engine.log import Logged
from simcore.slurm.admin.limits import LIMITS, flags_text, inherited
from simcore.slurm.admin.outages import outages
from simcore.slurm.errors import not_simulated
from simcore.slurm.text.tables import Field, ruled_columns
from simcore.slurm.text.tres import tracked_tres, tres_number
from simcore.slurm.views.view import View, failure, keyword

Values = dict[str, object]
"""A row's values, by the lower-case full names of their fields."""

# Each field's full name, title and width.
_PLAIN = (
    ("account", "Account", 10), ("acct", "Account", 10), ("adminlevel", "Admin", 9),
    ("cluster", "Cluster", 10), ("controlhost", "ControlHost", 15),
    ("controlport", "ControlPort", 12), ("coordinators", "Coord Accounts", 20),
    ("defaultaccount", "Def Acct", 10), ("defaultqos", "Def QOS", 9),
    ("defaultwckey", "Def WCKey", 10), ("description", "Descr", 20), ("fairshare", "Share", 9),
    ("flags", "Flags", 20), ("gracetime", "GraceTime", 10), ("id", "ID", 6), ("name", "Name", 10),
    ("nodename", "NodeName", -15), ("organization", "Org", 20), ("partition", "Partition", 10),
    ("parentname", "ParentName", 10), ("preempt", "Preempt", 10),
    ("preemptexempttime", "PreemptExemptTime", 19), ("preemptmode", "PreemptMode", 11),
    ("priority", "Priority", 10), ("qoslevel", "QOS", 20), ("reason", "Reason", 30),
    ("rpc", "RPC", 5), ("share", "Share", 9), ("state", "State", 6), ("timeend", "TimeEnd", 19),
    ("timestart", "TimeStart", 19), ("tres", "TRES", 20), ("type", "Type", 8), ("user", "User", 10),
    ("usagefactor", "UsageFactor", 11), ("usagethreshold", "UsageThres", 10),
    ("unusedwall", "UnusedWall", 10),
)  # fmt: skip
_SYNONYMS = {"acct": "account", "share": "fairshare"}


def _field(name: str, title: str, width: int) -> Field[Values]:
    key = _SYNONYMS.get(name, name)
    return Field(title, lambda line: line.get(key, ""), width)


_FIELDS: Final = {
    name: _field(name, title, width)
    for name, title, width in (
        *_PLAIN,
        *((name.lower(), limit.title, limit.width) for name, limit in LIMITS.items()),
    )
}


def _limits(limits: Limits) -> Values:
    return {name.lower(): limit.text(limits) for name, limit in LIMITS.items()}


def allowed_qos(view: View, chain: list[Account | Association]) -> tuple[str, ...]:
    """Those of the first in the chain, which runs towards the root, that names any."""
    return next((each.qos for each in chain if each.qos), tuple(view.controller.accounts.qos))


def _associations(view: View) -> Iterator[Values]:
    known = view.controller.accounts
    for share in view.controller.shares():
        view.proc.charge(60)
        chain: list[Account | Association] = [*known.ancestors(share.account)]
        if share.user:
            chain.insert(0, known.associations[share.user, share.account])
        yield {
            "cluster": view.spec.name,
            "account": share.account,
            "user": share.user,
            "depth": share.depth,
            "id": view.association_ids[share.account, share.user],
            "parentname": "" if share.user else known.accounts[share.account].parent,
            "fairshare": share.raw_shares,
            "qoslevel": ",".join(sorted(allowed_qos(view, chain))),
            "defaultqos": next((each.default_qos for each in chain if each.default_qos), ""),
            **_limits(inherited(chain[0].limits, [each.limits for each in chain[1:]])),
        }


def _joined(view: View, owners: dict[str, Values], key: str, detailed: bool) -> Iterator[Values]:
    """Users or accounts in the order of their names, each perhaps with its associations."""
    associations = list(_associations(view)) if detailed else []
    for name, line in sorted(owners.items()):
        own = [each for each in associations if each[key] == name]
        own.sort(key=lambda each: (str(each["user"]), int(str(each["id"]))))
        yield from (line | each for each in own or [{}])


def _users(view: View, detailed: bool) -> Iterator[Values]:
    users: dict[str, Values] = {}
    for user, account in view.controller.accounts.associations:
        level = "Operator" if user in view.controller.operators else "None"
        level = "Administrator" if user == "root" else level
        users.setdefault(user, {"user": user, "defaultaccount": account, "adminlevel": level})
    return _joined(view, users, "user", detailed)


def _accounts(view: View, detailed: bool) -> Iterator[Values]:
    accounts: dict[str, Values] = {
        name: {
            "account": name,
            "description": each.description or ("default root account" if name == "root" else name),
            "organization": each.organization
            or (name if each.parent in ("", "root") else each.parent),
        }
        for name, each in view.controller.accounts.accounts.items()
    }
    return _joined(view, accounts, "account", detailed)


def _qos_row(number: int, qos: Qos) -> Values:
    exempt = qos.preempt_exempt_time
    return {
        "name": qos.name,
        "id": number,
        "description": qos.description or ("Normal QOS default" if number == 1 else qos.name),
        "priority": qos.priority,
        "gracetime": long_duration(qos.grace_time),
        "preempt": ",".join(sorted(qos.preempt)),
        "preemptexempttime": "" if exempt is None else long_duration(exempt),
        "preemptmode": (qos.preempt_mode or "cluster").lower(),
        "flags": flags_text(qos),
        "usagefactor": f"{qos.usage_factor:f}",
        **_limits(qos.limits),
    }


def _qos_list(view: View, _: bool) -> Iterator[Values]:
    return (_qos_row(number, qos) for number, qos in enumerate(view.spec.qos, 1))


def _clusters(view: View, _: bool) -> Iterator[Values]:
    address = {"controlhost": view.spec.login_node, "controlport": 6817, "rpc": 11520}
    yield next(_associations(view)) | address


def _resources(view: View, _: bool) -> Iterator[Values]:
    for name in tracked_tres(view.spec):
        kind, __, detail = name.partition("/")
        yield {"type": kind, "name": detail, "id": tres_number(view.spec, name)}


def _events(view: View, _: bool) -> Iterator[Values]:
    for node, cause, end in outages(view):
        yield {
            "cluster": view.spec.name,
            "nodename": view.controller.nodes.names[node],
            "timestart": view.date(cause.at),
            "timeend": view.date(end),
            "state": "DOWN" if cause.event is Logged.NODES_DOWN else "DRAIN",
            "reason": cause.detail,
            "user": f"{cause.by}({view.uid(cause.by)})",
        }


def _reservations(view: View, _: bool) -> Iterator[Values]:
    for name, booking in view.controller.calendar.bookings.items():
        yield {
            "cluster": view.spec.name,
            "name": name,
            "tres": f"cpu={view.controller.nodes.cpus(booking.nodes)}",
            "timestart": view.date(booking.reservation.start),
            "timeend": view.date(booking.reservation.end),
        }


_USE = "maxjobs,maxnodes,maxcpus,maxsubmit,maxwall,maxcpumins,qos,defaultqos"
# Each entity: its lines, the field that a bare name matches, its format, and what withassoc adds.
_ENTITIES: dict[str, tuple[Callable[[View, bool], Iterator[Values]], str, str, str]] = {
    "accounts": (
        _accounts,
        "account",
        "account,description,organization",
        ",cluster,parentname,user,share,priority,grpjobs,grpnodes,grpcpus,grpmem,grpsubmit,"
        f"grpwall,grpcpumins,{_USE}",
    ),
    "associations": (
        lambda view, _: _associations(view),
        "id",
        "cluster,account,user,partition,share,priority,grpjobs,grptres,grpsubmit,grpwall,"
        "grptresmins,maxjobs,maxtres,maxtrespernode,maxsubmit,maxwall,maxtresmins,qos,defaultqos,"
        "grptresrunmins",
        "",
    ),
    "clusters": (
        _clusters,
        "cluster",
        "cluster,controlhost,controlport,rpc,share,grpjobs,grptres,grpsubmit,maxjobs,maxtres,"
        "maxsubmit,maxwall,qos,defaultqos",
        "",
    ),
    "events": (_events, "nodename", "cluster,nodename,timestart,timeend,state,reason,user", ""),
    "qos": (
        _qos_list,
        "name",
        "name,priority,gracetime,preempt,preemptexempttime,preemptmode,flags%40,usagethres,"
        "usagefactor,grptres,grptresmins,grptresrunmins,grpjobs,grpsubmit,grpwall,maxtres,"
        "maxtrespernode,maxtresmins,maxwall,maxtrespu,maxjobspu,maxsubmitpu,maxtrespa,"
        "maxtresrunminspa,maxtresrunminspu,maxjobspa,maxsubmitpa,mintres",
        "",
    ),
    "reservations": (_reservations, "name", "cluster,name%15,tres%30,timestart,timeend,unused", ""),
    "tres": (_resources, "type", "type,name%15,id", ""),
    "users": (
        _users,
        "user",
        "user,defaultaccount,adminlevel",
        f",cluster,account,partition,share,priority,{_USE}",
    ),
}
_UNSIMULATED = (
    *("configuration", "federation", "jobs", "problems", "resource", "runawayjobs", "stats"),
    *("transactions", "wckeys"),
)
_CONDITIONS = {
    "names": "", "accounts": "account", "users": "user", "clusters": "cluster",
    "partitions": "partition", "defaultaccount": "defaultaccount", "qoslevel": "qoslevel",
    "parent": "parentname", "nodes": "nodename", "ids": "id", "organizations": "organization",
    "descriptions": "description", "adminlevel": "adminlevel",
}  # fmt: skip
_SWITCHES = ("withassoc", "tree", "where", "withdeleted", "withcoord", "withsubaccounts", "wopi")


def _matches(line: Values, key: str, names: set[str]) -> bool:
    """A condition on a field that these lines lack passes them all."""
    return key not in line or not names.isdisjoint(str(line[key]).lower().split(","))


def show(view: View, words: list[str]) -> int:
    entity = keyword(words[0], (*_ENTITIES, *_UNSIMULATED)) if words else None
    if entity is None:
        raise failure(
            "No valid entity in list command\n"
            'Input line must include "Account", "Association", "Cluster", "Configuration",\n'
            '"Event", "Federation", "Problem", "QOS", "Resource", "Reservation",\n'
            '"RunAwayJobs", "Stats", "Transaction", "TRES", "User", or "WCKey"'
        )
    if entity in _UNSIMULATED:
        raise not_simulated(f"sacctmgr show {entity}")
    source, identity, layout, more = _ENTITIES[entity]
    switches, formats = {"withassoc"} if "associations" in view.args else set(), []
    conditions: dict[str, set[str]] = {}
    for word in words[1:]:
        name, equals, text = word.partition("=")
        if not equals and (switch := keyword(name, _SWITCHES, 4)):
            switches.add(switch)
        elif equals and keyword(name, ("format",)):
            formats.append(text)
        elif key := keyword(name, _CONDITIONS) if equals else "names":
            names = read_list((text if equals else word).lower())
            conditions.setdefault(_CONDITIONS[key] or identity, set()).update(names)
        else:
            raise failure(f" Unknown condition: {word}")
    lines = [
        line
        for line in source(view, "withassoc" in switches)
        if all(_matches(line, key, names) for key, names in conditions.items() if names)
    ]
    fields = dict(_FIELDS)
    if "tree" in switches:
        fields["account"] = Field(
            "Account",
            lambda line: " " * int(str(line.get("depth", 0))) + str(line.get("account", "")),
            -20,
        )
    try:
        chosen = ",".join(formats) or layout + more * ("withassoc" in switches)
        view.print_ruled(ruled_columns(chosen, fields), lines)
    except ValueError as error:
        raise failure(f"Unknown field '{error}'") from None
    return 0
