"""`batchlab replay`: schedule a workload and write the result."""

import gc
import sys
from argparse import ArgumentTypeError, Namespace
from pathlib import Path

from simcore.cli.arguments import Parser, any_seed, positive
from simcore.cli.outputs import STANDARD_OUTPUT, ProgressBar, check_outputs, write_output
from simcore.errors import InputError
from simcore.experiments.api import (
    choose_cluster,
    load_policy,
    load_scenario,
    load_workload,
    read_file,
    replay,
)
from simcore.reports.results import CSV_HEADER, Result
from simcore.reports.text import summary_text
from simcore.scheduling.policies import POLICIES


def _parser() -> Parser:
    parser = Parser(prog="batchlab replay", description="Schedule a workload on a cluster.")
    add = parser.add_argument
    add("trace", type=Path, help="SWF, the output of sacct or a WfFormat workflow; may be gzipped")
    machine = parser.add_mutually_exclusive_group(required=True)
    machine.add_argument("--nodes", type=positive, help="so many nodes, given out whole")
    machine.add_argument("--cluster", type=Path, metavar="SLURM.CONF", help="or a built-in's name")
    machine.add_argument(
        "--site", type=Path, dest="cluster", metavar="DIR", help="with its accounts, QOS and limits"
    )
    add("--cores", type=positive, default=1, help="on each of the --nodes (default: 1)")
    add(
        "--policy",
        action="append",
        help=f"{', '.join(POLICIES)} (the default) or module:Class; repeat it to compare",
    )
    add(
        "--set",
        action="append",
        type=_setting,
        default=[],
        metavar="KEY=VALUE",
        help="change a key of slurm.conf, or one such as qos.high.Priority or node.c01.Count",
    )
    add("--scenario", type=Path, metavar="FILE", help="faults, load or a cloud; or recorded faults")
    add("--seed", type=any_seed, help="in place of the scenario's own")
    add("--record-faults", type=Path, metavar="FILE", help="write them, to repeat as a --scenario")
    add("--fields", default="", help="the -o list of a sacct dump that has no header")
    add("--out", type=Path, metavar="JOBS.CSV", help="a row for each job; - is standard output")
    add("--report", type=Path, metavar="FILE.HTML", help="charts, in one self-contained file")
    add("--jobcomp", type=Path, metavar="FILE", help="Slurm's job completion log")
    add("--swf", type=Path, metavar="FILE", help="the schedule as an SWF trace")
    return parser


def _setting(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return name, value


def main(argv: list[str]) -> int:
    gc.disable()
    options = _parser().parse_args(argv)
    logs = (options.jobcomp, options.swf, options.record_faults)
    outputs = (options.out, options.report, *logs)
    check_outputs(outputs, (options.trace, options.cluster, options.scenario))
    twin = choose_cluster(options.nodes, options.cores, options.cluster, dict(options.set))
    spec = twin.spec
    names = [name for each in options.policy or [spec.policy] for name in each.split(",")]
    policies = {name: load_policy(name) for name in names}
    if len(policies) > 1 and any(logs):
        raise InputError("--jobcomp, --swf and --record-faults describe one run: give one policy")
    scenario = options.scenario and load_scenario(options.scenario)

    # Read once, since it may be a pipe.
    trace = read_file(options.trace)
    fields = options.fields.replace(",", " ").split()
    summaries: list[str] = []
    rows, digests = [CSV_HEADER], []
    for name, policy in policies.items():
        if summaries:
            gc.collect()
        with ProgressBar(name) as bar:
            result = replay(
                load_workload(trace, spec, policy, fields, options.trace),
                cluster=twin,
                policy=name,
                scenario=scenario,
                seed=options.seed,
                record_faults=bool(options.record_faults),
                progress=bar if bar.visible else None,
            )
        summaries.append(summary_text(result))
        if options.out:
            rows.append(result.csv_rows())
        if options.report:
            from simcore.reports.digests import digest

            digests.append(digest(result, options.trace.name))
        _write_logs(result, options)
        del result
    if options.out:
        write_output(options.out, b"".join(rows))
    if options.report:
        from simcore.reports.report import report

        write_output(options.report, report(options.trace.name, digests))
    stream = sys.stderr if STANDARD_OUTPUT in outputs else sys.stdout
    print(*summaries, sep="\n", end="", file=stream)
    # Collecting every job would only put off the exit.
    gc.freeze()
    return 0


def _write_logs(result: Result, options: Namespace) -> None:
    if options.record_faults:
        write_output(options.record_faults, result.faults)
    if options.jobcomp or options.swf:
        from simcore.reports.logs import completion_log, swf_log

        for path, log in ((options.jobcomp, completion_log), (options.swf, swf_log)):
            if path:
                write_output(path, "".join(log(result)))
