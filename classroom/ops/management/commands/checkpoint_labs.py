from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from classroom.ops.upgrading import checkpoint_labs


class Command(BaseCommand):
    help = "Store the present state of every lab, so that another release has nothing to replay."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--accept-changes",
            action="store_true",
            help="go on even if a lab's last commands now have other results, and tell its student",
        )

    def handle(self, *, accept_changes: bool, **options: Any) -> str:
        return f"Checkpointed {checkpoint_labs(accept_changes=accept_changes)} lab(s)."
