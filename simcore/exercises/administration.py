"""What an operator's checks see of accounts, QOS and partitions."""

from msgspec.structs import asdict

from simcore.cluster.spec import Account, Association, Limits, Partition, PreemptMode, Qos
from simcore.exercises.records import Record, RecordReader
from simcore.units import SECOND, Millis


def read_administration(reader: RecordReader) -> dict[str, list[Record]]:
    """Read accounts, QOS and partitions. The lists are empty unless there is an operator."""
    controller = reader.controller
    if not controller.operators:
        return {"accounts": [], "associations": [], "qos": [], "partitions": []}
    known = controller.accounts
    reader.spend(len(known.accounts) + len(known.associations) + len(known.qos))
    return {
        "accounts": [_account(reader, each) for each in known.accounts.values()],
        "associations": [_association(reader, each) for each in known.associations.values()],
        "qos": [_qos(reader, each) for each in known.qos.values()],
        "partitions": [_partition(reader, each) for each in controller.spec.partitions],
    }


def _seconds(span: Millis | None) -> float | None:
    return None if span is None else span / SECOND


def _limits(limits: Limits) -> Record:
    """Formulas cannot look up a key, so each table of resources has the same fields."""
    record = asdict(limits) | {"max_wall": _seconds(limits.max_wall)}
    for name, value in record.items():
        if isinstance(value, dict):
            counts = {key: value.get(key) for key in ("cpu", "mem", "node", "billing")}
            record[name] = counts | {"gpu": value.get("gres/gpu")}
    return record


def _usable_qos(reader: RecordReader, chain: list[Account | Association]) -> Record:
    allowed = next((each.qos for each in chain if each.qos), reader.controller.accounts.qos)
    default = next((each.default_qos for each in chain if each.default_qos), "")
    return {"qos": list(allowed), "default_qos": default}


def _account(reader: RecordReader, account: Account) -> Record:
    return {
        "name": account.name,
        "parent": account.parent,
        "shares": account.shares,
        "limits": _limits(account.limits),
        **_usable_qos(reader, [*reader.controller.accounts.ancestors(account.name)]),
    }


def _association(reader: RecordReader, association: Association) -> Record:
    known = reader.controller.accounts
    return {
        "user": association.user,
        "account": association.account,
        "is_default": known.default_account(association.user) == association.account,
        "shares": association.shares,
        "limits": _limits(association.limits),
        **_usable_qos(reader, [association, *known.ancestors(association.account)]),
    }


def _preempt_mode(reader: RecordReader, own: PreemptMode | None) -> str:
    return (own or reader.controller.spec.settings.preemption.mode).value


def _qos(reader: RecordReader, qos: Qos) -> Record:
    return {
        "name": qos.name,
        "priority": qos.priority,
        "usage_factor": qos.usage_factor,
        "deny_on_limit": qos.deny_on_limit,
        "limits": _limits(qos.limits),
        "preempt": list(qos.preempt),
        "preempt_mode": _preempt_mode(reader, qos.preempt_mode),
        "grace_time": _seconds(qos.grace_time),
    }


def _partition(reader: RecordReader, partition: Partition) -> Record:
    same = ("name", "default", "max_nodes", "priority_tier", "qos")
    lists = ("allow_accounts", "deny_accounts", "allow_qos", "deny_qos")
    spans = ("max_time", "default_time", "grace_time")
    reader.spend(1)
    return {
        **{name: getattr(partition, name) for name in same},
        **{name: list(getattr(partition, name)) for name in lists},
        **{name: _seconds(getattr(partition, name)) for name in spans},
        "state": partition.state.value,
        "nodes": reader.names(reader.controller.nodes.partitions[partition.name]),
        "preempt_mode": _preempt_mode(reader, partition.preempt_mode),
    }
