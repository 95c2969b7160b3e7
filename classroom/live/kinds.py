"""Each kind of injection as staff see it: a name, a line of description and a form's fields."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from simcore.hardware.outcomes import Outcome

# A lazy translation, whose type exists only in the stubs.
Text = Any
YEAR_IN_MINUTES = 366 * 24 * 60


@dataclass(frozen=True)
class Kind:
    label: Text
    description: Text
    # Named as the injection's own fields.
    fields: dict[str, forms.Field]


def _number(
    label: Text, initial: int | None, most: int, least: int = 1, **more: Any
) -> forms.Field:
    return forms.IntegerField(label=label, initial=initial, min_value=least, max_value=most, **more)


def _limit(
    label: Text, initial: int | None, if_empty: Text, most: int = YEAR_IN_MINUTES
) -> forms.Field:
    return _number(label, initial, most, required=False, help_text=if_empty)


def _percent(label: Text, initial: int) -> forms.Field:
    return _number(label, initial, 100, least=0)


def _text(
    label: Text, help_text: Text, initial: str = "", *, required: bool = False
) -> forms.Field:
    return forms.CharField(
        label=label, help_text=help_text, initial=initial, max_length=500, required=required
    )


def _span(label: Text, initial: str) -> forms.Field:
    return _text(label, _("Such as 90s, 20min, 3h or 30d."), initial, required=True)


class _SizesField(forms.RegexField):
    def clean(self, value: Any) -> list[int]:
        return [int(size) for size in super().clean(value).replace(",", " ").split()]


_PARTITION = _text(_("Partition"), _("Empty: the default one."))
_ANY_NODES = _text(_("Nodes"), _("Such as node[01-04]. Empty: all of them."))
_REPAIR = _limit(_("Repaired after, in minutes"), 60, _("Empty: never."))
_RACK = _number(_("Nodes in a rack that fails together"), 1, 100_000)
_JOB_SCRIPT = {
    "takes": _span(_("Takes"), "30s"),
    "fail_percent": _percent(_("Fails for this per cent of jobs"), 0),
    "nodes": _ANY_NODES,
    "repair_minutes": _REPAIR,
}

KINDS = {
    "burst": Kind(
        _("Burst"),
        _("Burst of %(jobs)s jobs"),
        {
            "jobs": _number(_("Jobs"), 10, 500),
            "max_nodes": _number(_("Most nodes in a job"), 4, 100_000),
            "max_minutes": _number(_("Longest job, in minutes"), 120, YEAR_IN_MINUTES),
            "partition": _PARTITION,
        },
    ),
    "steady_load": Kind(
        _("Steady load"),
        _("%(percent)s%% load for %(minutes)s min"),
        {
            "percent": _number(_("Load, in per cent"), 80, 150),
            "minutes": _number(_("Lasts, in minutes"), 480, YEAR_IN_MINUTES),
            "partition": _PARTITION,
        },
    ),
    "reservation": Kind(
        _("Reservation"),
        _("Reservation of %(minutes)s min"),
        {
            "nodes": _ANY_NODES,
            "starts_in_minutes": _number(_("Notice, in minutes"), 60, YEAR_IN_MINUTES, least=0),
            "minutes": _number(_("Lasts, in minutes"), 120, YEAR_IN_MINUTES),
        },
    ),
    "wall": Kind(
        _("Message"),
        _("Message: %(message).60s"),
        {
            "message": forms.CharField(
                label=_("Message"), max_length=2000, widget=forms.Textarea(attrs={"rows": 3})
            )
        },
    ),
    "node_failure": Kind(
        _("Node failure"),
        _("Node failure %(nodes)s"),
        {
            "nodes": _text(_("Nodes"), _("Such as node[01-04]. Empty: one busy node.")),
            "rack_size": _RACK,
            "repair_minutes": _REPAIR,
        },
    ),
    "random_failures": Kind(
        _("Random failures"),
        _("Random failures, once in %(mtbf)s for each node or rack"),
        {
            "mtbf": _span(_("Mean time between failures of a node or rack"), "30d"),
            "nodes": _ANY_NODES,
            "rack_size": _RACK,
            "repair_minutes": _REPAIR,
            "minutes": _limit(_("Lasts, in minutes"), None, _("Empty: for good.")),
        },
    ),
    "outcome": Kind(
        _("Job outcome"),
        _("Job outcome: %(outcome)s"),
        {
            "outcome": forms.ChoiceField(
                label=_("Jobs that start from then on turn out so"),
                choices=[(name, name.replace("_", " ")) for name in Outcome.known],
                initial="application_failure",
            ),
            "students_only": forms.BooleanField(
                label=_("Only the student’s own jobs"), initial=True, required=False
            ),
            "name": _text(_("Job name"), _("Empty: any.")),
            "nodes": _ANY_NODES,
            "percent": _limit(_("Per cent of those jobs"), None, _("Empty: all."), 100),
            "count": _limit(_("At most this many jobs"), 1, _("Empty: no limit."), 1_000_000),
        },
    ),
    "drain": Kind(
        _("Drain"),
        _("Drain %(nodes)s"),
        {
            "nodes": _text(_("Nodes"), _("Such as node[01-04]."), required=True),
            "reason": forms.CharField(label=_("Reason"), initial="maintenance", max_length=200),
            "minutes": _limit(_("Lasts, in minutes"), 60, _("Empty: for good.")),
        },
    ),
    "resume": Kind(_("Resume"), _("Resume nodes %(nodes)s"), {"nodes": _ANY_NODES}),
    "prolog": Kind(_("Prolog"), _("Prolog of %(takes)s"), _JOB_SCRIPT),
    "epilog": Kind(_("Epilog"), _("Epilog of %(takes)s"), _JOB_SCRIPT),
    "blocks": Kind(
        _("Blocks"),
        _("Nodes are given out in blocks"),
        {
            "sizes": _SizesField(
                r"^[0-9]{1,6}([, ]+[0-9]{1,6})*\Z",
                label=_("Block sizes, in nodes"),
                initial="1, 2, 4",
            )
        },
    ),
    "cloud": Kind(
        _("Cloud"),
        _("%(add_nodes)s more cloud nodes, booting in %(boot_time)s"),
        {
            "add_nodes": _number(_("Cloud nodes to add"), 4, 10_000, least=0),
            "boot_time": _span(_("Boot time"), "15s"),
            "boot_failure_percent": _percent(_("Per cent of boots that fail"), 0),
            "cap": _limit(_("Most nodes powered at once"), None, _("Empty: no limit."), 100_000),
            "owner_percent": _percent(_("Per cent of the cloud that its owners use"), 0),
        },
    ),
    "reclaim": Kind(
        _("Reclaim"),
        _("The cloud takes back %(hosts)s hosts"),
        {
            "hosts": _number(_("Cloud hosts to take back"), 1, 100_000),
            "minutes": _number(_("Lasts, in minutes"), 60, YEAR_IN_MINUTES),
        },
    ),
}


def describe(spec: dict[str, Any]) -> str:
    return (str(KINDS[spec["kind"]].description) % spec).strip()
