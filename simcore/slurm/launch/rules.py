"""A site's rules at submission, which stand for its job_submit plugin."""

from typing import Any, Final

from msgspec.structs import replace

from simcore.cluster.requests import JobRequest
from simcore.errors import InputError
from simcore.execution.executor import Executor
from simcore.formulas import evaluate, free_names
from simcore.shell.kernel import Process
from simcore.slurm.errors import RejectedError
from simcore.slurm.launch.customs import Customs, Rule
from simcore.slurm.launch.options import apply, parse_words
from simcore.slurm.launch.submissions import Submission
from simcore.units import SECOND

_RULE_FUEL: Final = 50


def _facts(request: JobRequest, submission: Submission) -> dict[str, Any]:
    """What the user asked for. What they left out is 0 or empty."""
    asked, options = request.resources, submission.options
    nodes = asked.min_nodes or 0
    tasks = asked.tasks or (asked.tasks_per_node or 0) * (nodes or 1)
    cpus = (tasks or nodes or 1) * (asked.cpus_per_task or 1)
    gpus = [(each, nodes or 1) for each in asked.gres if each.name == "gpu"]
    gpus += [(each, n) for each, n in ((asked.gpus, 1), (asked.gpus_per_task, tasks or 1)) if each]
    return {
        "tool": submission.tool, "account": request.account.lower(), "qos": request.qos.lower(),
        "partition": ",".join(request.partitions), "constraint": asked.constraint,
        "time": (request.time_limit or 0) // SECOND, "nodes": nodes, "tasks": tasks, "cpus": cpus,
        "memory": asked.memory_per_node or 0, "memory_per_cpu": asked.memory_per_cpu or 0,
        "gpus": sum(each.count * times for each, times in gpus),
        "gpu_type": next((each.type for each, _ in gpus), ""),
        "options": sorted(options),
    }  # fmt: skip


def check_rule(rule: Rule) -> None:
    """Raises InputError."""
    facts = _facts(JobRequest(""), Submission("sbatch", 0, ""))
    for unknown in sorted(free_names(rule.when) - facts.keys()):
        raise InputError(f"a rule cannot use {unknown}; it has {', '.join(facts)}")
    evaluate(rule.when, facts)
    if bool(rule.refuse) == bool(rule.set or rule.warn):
        raise InputError("a rule needs either `refuse`, or `set` or `warn`")
    try:
        if _options(rule) is None:
            raise InputError("`set` takes options of sbatch, such as --partition=gpu")
    except RejectedError as error:
        raise InputError(f"set: {error}") from None


def _options(rule: Rule) -> dict[str, str] | None:
    args = parse_words("sbatch", rule.set.split())
    return None if args.operands else apply({}, args.options)


def holds(proc: Process, rule: Rule, request: JobRequest, submission: Submission) -> bool:
    proc.charge(_RULE_FUEL + len(rule.when))
    try:
        return bool(evaluate(rule.when, _facts(request, submission)))
    except InputError as error:
        raise RejectedError(f"a rule of this site is faulty: {error}") from None


def follow(proc: Process, rule: Rule, submission: Submission, failure: str) -> Submission:
    """The submission as a rule that holds leaves it. Raises RejectedError."""
    added = _options(rule) or {}
    # A cluster that is carved from the site has only some of its partitions.
    known = {"", *proc.service(Executor).controller.partitions}
    is_foreign = not known.issuperset(added.get("partition", "").split(","))
    if is_foreign or (proc.service(Customs).lenient and (rule.refuse or rule.set)):
        effect = f"refuses such a job: {rule.refuse}" if rule.refuse else f"would add {rule.set}"
        proc.error(f"outside this exercise, the site {effect.strip()}")
        return submission
    if rule.refuse:
        raise RejectedError(*rule.refuse.splitlines(), f"{failure}: {rule.error}")
    for line in rule.warn.splitlines():
        proc.error(line)
    return replace(submission, options=submission.options | added)
