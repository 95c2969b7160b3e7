"""`batchlab exercise`: start, check or list exercises."""

import argparse
import json
import sys
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

from simcore.cli.arguments import Parser, positive, write_new_folder
from simcore.cli.material import add_material_option, read_material
from simcore.datafiles import FileError
from simcore.errors import InputError
from simcore.exercises import (
    Exercise,
    Variant,
    builtin_exercises,
    collect_evidence,
    draw_variant,
    grade,
    load_exercise,
    on_site,
    prove_exercise,
    starter_exercise,
)
from simcore.exercises.catalogue import folder_files
from simcore.exercises.exercise import DEFINITION
from simcore.exercises.hosting import can_obey
from simcore.exercises.proving import PROOF_VARIANTS
from simcore.exercises.reading import MAX_BYTES, MAX_FILES
from simcore.exercises.schema import exercise_schema
from simcore.experiments.clusters import read_site_argument
from simcore.lab.lab import Lab
from simcore.shell.material import Stock
from simcore.sites.carving import CannotHostError

MAX_SEEDS = 1000


def main(argv: list[str]) -> int:
    parser = Parser(prog="batchlab exercise", description="Work with exercise folders.")
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    actions.add_parser("list", help="show the built-in exercises").set_defaults(run=_list)
    schema = actions.add_parser("schema", help="print the JSON Schema of exercise.yaml")
    schema.set_defaults(run=_schema)
    new = actions.add_parser("new", help="start an exercise folder")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.add_argument("--like", metavar="NAME", help="copy this built-in exercise")
    new.set_defaults(run=_new)
    check = actions.add_parser(
        "check", help="prove that the solution gets full marks and each wrong attempt does not"
    )
    check.add_argument("names", nargs="*", metavar="NAME_OR_DIR", help="default: the built-in ones")
    check.add_argument(
        "--seeds", type=positive, default=PROOF_VARIANTS, metavar="N",
        help=f"how many variants to try, up to {MAX_SEEDS} (default: {PROOF_VARIANTS})",
    )  # fmt: skip
    check.add_argument("--site", metavar="DIR", help="prove them on this site")
    add_material_option(check)
    check.set_defaults(run=_check)
    options = parser.parse_args(argv)
    return options.run(options) or 0


def read_exercise_argument(argument: str, material: Stock | None = None) -> Exercise:
    return replace(load_exercise(_files(argument)), course_material=material or Stock())


def print_grade(exercise: Exercise, variant: Variant, lab: Lab) -> None:
    result = grade(exercise, variant, collect_evidence(exercise, variant, lab))
    for check in result.checks:
        mark = "pass" if check.passed else "MISS"
        print(f"{mark} {check.points:g}/{check.possible:g} {check.title}. {check.message}".rstrip())
    print(f"{result.points:g} of {result.possible:g} points")


def _files(argument: str) -> dict[str, bytes]:
    path = Path(argument)
    folder = path.parent if path.name == DEFINITION else path
    if not (folder / DEFINITION).is_file():
        if argument in builtin_exercises():
            return builtin_exercises()[argument]
        raise InputError(
            f"{argument} is neither a built-in exercise nor a folder with {DEFINITION}"
        )
    files = {}
    for name, file in islice(folder_files(folder), MAX_FILES + 1):
        if not (folder / name).resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{folder / name} is a link to a file outside the exercise")
        with file.open("rb") as opened:
            files[name] = opened.read(MAX_BYTES + 1)
    return files


def _list(options: argparse.Namespace) -> None:
    for name, files in builtin_exercises().items():
        print(f"{name:<28} {load_exercise(files).title}")


def _schema(options: argparse.Namespace) -> None:
    print(json.dumps(exercise_schema(), indent=1))


def _new(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    write_new_folder(folder, _files(options.like) if options.like else starter_exercise())
    print(f"Wrote {folder}. Try it: batchlab shell --exercise {folder}")


def _check(options: argparse.Namespace) -> int:
    if options.seeds > MAX_SEEDS:
        raise InputError(f"--seeds can be at most {MAX_SEEDS}")
    failed, material = False, read_material(options.material)
    site = read_site_argument(options.site) if options.site else None
    for name in options.names or builtin_exercises():
        began = time.process_time()
        try:
            exercise = read_exercise_argument(name, material)
            exercise = on_site(exercise, site) if site else exercise
            count = prove_exercise(exercise, options.seeds)
        except CannotHostError as error:
            print(f"skipped {name}: {error}", flush=True)
        except FileError as error:
            failed = True
            for problem in error.problems:
                print(f"{name.rstrip('/')}/{problem}", file=sys.stderr)
        else:
            each = (time.process_time() - began) / count
            print(f"ok {name}: {count} seeds, {each:.2f} s each{_rules_note(exercise)}", flush=True)
    return int(failed)


def _rules_note(exercise: Exercise) -> str:
    if not (exercise.site and exercise.site.shared.rules and exercise.rules.checks):
        return ""
    hold = can_obey(exercise) and draw_variant(exercise, 0).obeys_site
    return f"; the site's rules {'hold' if hold else 'only warn'}"
