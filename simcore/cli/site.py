"""`batchlab site`: start or check a site's folder."""

import argparse
from pathlib import Path

from simcore.cli.arguments import Parser, write_new_folder
from simcore.experiments.clusters import site_files
from simcore.lab.setup import Setup, prepare_lab
from simcore.sites.catalogue import BUILTIN_SITES, builtin_site
from simcore.sites.reading import read_site


def main(argv: list[str]) -> int:
    parser = Parser(prog="batchlab site", description="Work with the folder that describes a site.")
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    new = actions.add_parser("new", help="start a site's folder from a template")
    new.add_argument("folder", type=Path, metavar="DIR")
    new.add_argument("--like", choices=BUILTIN_SITES, default="example", help="default: example")
    new.set_defaults(run=_new)
    check = actions.add_parser("check", help="show what is understood and what is dropped")
    check.add_argument("site", metavar="DIR", help="or a zip file, or a slurm.conf alone")
    check.set_defaults(run=_check)
    options = parser.parse_args(argv)
    options.run(options)
    return 0


def _new(options: argparse.Namespace) -> None:
    write_new_folder(options.folder, builtin_site(options.like))
    print(f"Wrote {options.folder}. Put your own files in it, and run `batchlab site check` on it.")


def _check(options: argparse.Namespace) -> None:
    site, report = read_site(site_files(options.site))
    prepare_lab(Setup(site.cluster_for("student"), site=site))
    print(report.text(), end="")
