"""`batchlab generate`: make a synthetic workload."""

import gc
import re
from argparse import SUPPRESS
from pathlib import Path

import msgspec

from simcore.cli.arguments import Parser, any_seed, positive
from simcore.cli.outputs import STANDARD_OUTPUT, check_outputs, write_output
from simcore.errors import InputError
from simcore.workloads.cirne import PATTERNS, Cirne
from simcore.workloads.dag import Dag
from simcore.workloads.scripts import write_script
from simcore.workloads.swf import write_swf
from simcore.workloads.wfformat import write_workflow


def _parser() -> Parser:
    parser = Parser(prog="batchlab generate", description="Make a synthetic workload.")
    models = parser.add_subparsers(dest="model", required=True)
    cirne, dag = (
        models.add_parser(name, help=summary, description=summary, argument_default=SUPPRESS)
        for name, summary in (
            ("cirne", "Independent jobs by Cirne and Berman's model, written as SWF."),
            ("dag", "Ranks of jobs that wait for the rank before, written as WfFormat."),
        )
    )
    for model in (cirne, dag):
        add = model.add_argument
        add("--jobs", type=positive, required=model is cirne, help="exactly so many")
        add("--nodes", type=positive, help="the size of the cluster that it is meant for")
        add("--seed", type=any_seed, default=0, help="(default: 0)")
        add("--out", type=Path, default=STANDARD_OUTPUT, metavar="FILE", help="NAME.gz is gzipped")
        add("--script", action="store_true", help="write sbatch calls, as --out NAME.sh does")
    add = cirne.add_argument
    add("--pattern", type=str.lower, choices=PATTERNS, help="of arrivals in a day (default: ctc)")
    add("--load", type=share, help="the work offered, such as 0.9 or 90%% (default: 0.7)")
    add("--widest", type=positive, metavar="NODES", help="stretch job sizes (default: 128)")
    add("--longest", metavar="TIME", help="scale requested times, such as 10min (default: 51h)")
    add("--users", type=positive, help="(default: 20)")
    add("--cancellations", action="store_true", help="owners cancel 15%% of the jobs")
    add = dag.add_argument
    add("--ranks", type=positive, help="(default: the cube root of --jobs)")
    add("--jobs-per-rank", metavar="LOW-HIGH")
    add("--dependencies", metavar="LOW-HIGH", help="of each job (default: 1-3)")
    add("--job-nodes", metavar="LOW-HIGH", help="(default: a rank about fills --nodes)")
    add("--run-time", metavar="TIME", help="such as 90s (default: 10min)")
    add("--jitter", type=share, help="the most that a run time is off (default: 20%%)")
    return parser


def share(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def main(argv: list[str]) -> int:
    gc.disable()
    given = vars(_parser().parse_args(argv))
    name, seed, out = given.pop("model"), given.pop("seed"), given.pop("out")
    script = given.pop("script", False) or out.suffix == ".sh"
    check_outputs([out])
    for key in given.keys() & {"longest", "run_time"}:
        given[key] = float(given[key]) if given[key].isdecimal() else given[key]
    try:
        model = msgspec.convert(given, Cirne) if name == "cirne" else msgspec.convert(given, Dag)
    except msgspec.ValidationError as error:
        cause = re.sub(r"Expected `\w+`(.*) - at `\$\.(\w+)`", r"--\2 must be\1", str(error))
        raise InputError(cause) from None
    workload = model.workload(seed)
    if script:
        write_output(out, "".join(write_script(workload)))
        if out.is_file():
            out.chmod(out.stat().st_mode | 0o100)
    elif isinstance(model, Dag):
        write_output(out, write_workflow(workload))
    else:
        write_output(out, "".join(write_swf(workload.arrivals, workload.header)))
    return 0
