"""`batchlab shell`: one lab, with no server."""

import argparse
import dataclasses
import sys
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from simcore.cli.arguments import Parser, any_seed
from simcore.cli.material import add_material_option, read_material
from simcore.cli.streams import run_to_end
from simcore.errors import InputError
from simcore.experiments.clusters import read_cluster_argument, read_site_argument
from simcore.lab.lab import Lab
from simcore.lab.setup import Setup, create_lab, prepare_lab
from simcore.remote.laptop import Laptop
from simcore.shell.material import Stock
from simcore.shell.text import decode
from simcore.sites.carving import CannotHostError
from simcore.sites.describing import memory_warning
from simcore.sites.membership import Accounting, enrol

_CLASSMATE = "alice"


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    setup, show_grade = _starting_point(options)
    is_interactive = options.line is None and options.script is None and sys.stdin.isatty()
    if options.laptop and not setup.laptop:
        # Without a terminal no password can be typed.
        setup = dataclasses.replace(setup, laptop=Laptop(has_key=not is_interactive))
    if is_interactive:
        from simcore.cli.terminal import run_interactive

        lab, events = create_lab(setup)
        status = run_interactive(lab, events)
        show_grade(lab)
        return status
    words, script = [_text(word) for word in options.arguments], None
    if options.line is not None:
        named = [] if options.script is None else [_text(options.script)]
        shell = ["bash", "-c", _text(options.line), *named, *words]
    elif options.script is not None:
        shell, script = ["bash", _text(options.script), *words], _read_script(options.script)
    else:
        shell = ["bash"]
    lab, _ = prepare_lab(setup)
    lab.start_shell(shell, script)
    status = run_to_end(lab)
    if options.grade:
        show_grade(lab)
    return status


def _text(argument: str) -> str:
    return decode(argument.encode(errors="surrogateescape"))


def _read_script(path: str) -> str:
    limit = 16 << 20
    with Path(path).open("rb") as file:
        content = file.read(limit + 1)
    if len(content) > limit:
        raise InputError(f"{path}: a script is limited to {limit >> 20} MB")
    return decode(content)


def _starting_point(options: argparse.Namespace) -> tuple[Setup, Callable[[Lab], None]]:
    material = read_material(options.material)
    if not options.exercise:
        if options.grade:
            raise InputError("--grade needs --exercise")
        if options.site:
            return _free_site(options, material), lambda _: None
        conf = options.cluster or "campus"
        setup = free_cluster(conf, options.user, options.seed, options.operator)
        stocks = {**setup.material, "course": material}
        return dataclasses.replace(setup, material=stocks), lambda _: None
    if options.cluster or options.operator:
        raise InputError("an exercise brings its own cluster: leave out --cluster and --operator")
    from simcore.cli.exercise import print_grade, read_exercise_argument
    from simcore.exercises.hosting import on_site
    from simcore.exercises.proving import variant_to_debug
    from simcore.exercises.setting import lab_setup

    exercise = read_exercise_argument(options.exercise, material)
    if options.site:
        try:
            exercise = on_site(exercise, read_site_argument(options.site))
        except CannotHostError as error:
            raise InputError(f"the site cannot host {options.exercise}: {error}") from None
    variant, problems = variant_to_debug(exercise, options.seed)
    for problem in problems:
        print(f"batchlab: this variant fails its proof: {problem}", file=sys.stderr)
    setup = lab_setup(exercise, variant, options.user)
    return setup, lambda lab: print_grade(exercise, variant, lab)


def _free_site(options: argparse.Namespace, material: Stock) -> Setup:
    site = read_site_argument(options.site)
    cluster = site.cluster_for(options.user)
    return Setup(
        cluster, options.user, options.seed,
        material={"course": material}, operator=options.operator, site=site,
    )  # fmt: skip


def free_cluster(conf: str, user: str = "student", seed: int = 0, operator: bool = False) -> Setup:
    """The user shares an account with one classmate, so that commands can name another user."""
    cluster, memberships = enrol(read_cluster_argument(conf), Accounting())
    if warning := memory_warning(cluster):
        print(f"batchlab: {warning}", file=sys.stderr)
    classmates = () if user == _CLASSMATE else (_CLASSMATE,)
    members = [replace(each, user=name) for name in (*classmates, user) for each in memberships]
    cluster = replace(cluster, associations=(*cluster.associations, *members))
    return Setup(cluster, user, seed, operator=operator, classmates=classmates)


def _parser() -> Parser:
    parser = Parser(
        prog="batchlab shell",
        description="A shell on a simulated cluster. With a line or a script it acts as bash "
        "does, and waiting skips the clock. Nothing is kept afterwards.",
    )
    add = parser.add_argument
    machine = parser.add_mutually_exclusive_group().add_argument
    machine(
        "--cluster", metavar="FILE", help="a slurm.conf, or workshop, classic, campus or hybrid"
    )
    machine(
        "--site", metavar="DIR", help="a site's folder or zip file, or hpc-carpentry or example"
    )
    add("--exercise", metavar="NAME_OR_DIR", help="start from this exercise")
    add("--seed", type=any_seed, default=0, metavar="N", help="which variant (default: 0)")
    add("--user", default="student", metavar="U", help="who you are (default: student)")
    add("--operator", action="store_true", help="give the user an administrator's rights in Slurm")
    add("--laptop", action="store_true", help="start on a laptop, and reach the cluster with ssh")
    add("--grade", action="store_true", help="print the exercise's checks after the script")
    add_material_option(parser)
    add("-c", dest="line", metavar="LINE", help="run this line")
    add("script", nargs="?", metavar="SCRIPT", help="run this file of the host")
    add("arguments", nargs=argparse.REMAINDER, metavar="ARGUMENT", help="the script's $1, $2, ...")
    return parser
