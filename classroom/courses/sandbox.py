"""Choosing the cluster of a course's sandbox, and describing it."""

from collections.abc import Sequence
from typing import Any

import charset_normalizer
from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from classroom.courses.actions import sandbox_version
from classroom.courses.models import Course, ExerciseVersion
from simcore.cluster import hostlists
from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_conf
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.conf.writer import write_conf
from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError
from simcore.exercises import Variant
from simcore.exercises.catalogue import with_laptop
from simcore.exercises.setting import lab_setup
from simcore.lab.setup import Setup

MAX_CONF_SIZE = 2 * 1024 * 1024


def setup_of(course: Course) -> Setup:
    return lab_setup(course.sandbox.version.load(), Variant(0, {}), "student")


def cluster_of(course: Course) -> ClusterSpec:
    return setup_of(course).cluster


def describe_cluster(cluster: ClusterSpec) -> str:
    """Such as “campus: 36 nodes in 3 partitions”."""
    nodes = sum(hostlists.count(group.names) for group in cluster.nodes)
    partitions = len(cluster.partitions)
    return _("%(name)s: %(nodes)s in %(partitions)s") % {
        "name": cluster.name,
        "nodes": ngettext("%d node", "%d nodes", nodes) % nodes,
        "partitions": ngettext("%d partition", "%d partitions", partitions) % partitions,
    }


class ClusterForm(forms.Form):
    file = forms.FileField(
        label=_("slurm.conf"),
        help_text=_("Up to 2 MB. Only nodes, partitions and scheduling settings are kept."),
        required=False,
    )
    builtin = forms.ChoiceField(
        label=_("Or a built-in cluster"),
        choices=[("", "–"), *((name, name) for name in BUILTIN_CLUSTERS)],
        required=False,
    )
    laptop = forms.BooleanField(
        label=_("Start on a laptop"),
        help_text=_("Students then log in to the cluster with ssh, and copy their files to it."),
        required=False,
    )

    def __init__(self, course: Course, **submitted: Any) -> None:
        self.present = course.sandbox.version
        super().__init__(**submitted, initial={"laptop": bool(setup_of(course).laptop)})

    def clean(self) -> None:
        if self.errors:
            return
        self.unsimulated: Sequence[str] = ()
        chosen = self.present if self.changed_data == ["laptop"] else self._chosen_cluster()
        files = with_laptop(chosen.files, self.cleaned_data["laptop"])
        self.version = ExerciseVersion.objects.store("sandbox", files)

    def _chosen_cluster(self) -> ExerciseVersion:
        file, builtin = self.cleaned_data["file"], self.cleaned_data["builtin"]
        if bool(file) == bool(builtin):
            raise forms.ValidationError(_("Either choose a file or pick a built-in cluster."))
        if file and file.size > MAX_CONF_SIZE:
            raise forms.ValidationError(_("The file is larger than 2 MB."))
        text = charset_normalizer.from_bytes(file.read()).best() if file else builtin_conf(builtin)
        if text is None:
            raise forms.ValidationError(_("This is not a text file."))
        try:
            spec, self.unsimulated = read_twin(str(text))
            # Never the upload itself, which may hold a database password.
            return sandbox_version(write_conf(spec))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
