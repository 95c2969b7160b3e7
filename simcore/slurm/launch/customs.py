"""What a site adds to Slurm: rules at submission, and variables in jobs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta, Struct

_Text = Annotated[str, Meta(max_length=2000)]


class Rule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """If the formula `when` holds, `refuse` the job, or `set` options and `warn`.

    `error` is Slurm's own message, which follows that of `refuse`.
    """

    when: str
    refuse: _Text = ""
    error: _Text = "Unspecified error"
    set: _Text = ""
    warn: _Text = ""


@dataclass(frozen=True)
class Customs:
    """A site's ways with jobs. With `lenient`, a rule changes nothing and only warns."""

    rules: tuple[Rule, ...]
    lenient: bool
    job_variables: Mapping[str, str]
