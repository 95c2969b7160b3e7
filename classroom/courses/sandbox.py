"""Choosing the cluster of a course's sandbox, and describing it."""

import charset_normalizer
from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext

from classroom.courses.actions import sandbox_version
from classroom.courses.models import Course
from simcore.cluster import hostlists
from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_conf
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.conf.writer import write_conf
from simcore.cluster.spec import ClusterSpec
from simcore.errors import InputError
from simcore.exercises import Variant
from simcore.exercises.setting import lab_setup

MAX_CONF_SIZE = 2 * 1024 * 1024


def cluster_of(course: Course) -> ClusterSpec:
    return lab_setup(course.sandbox.version.load(), Variant(0, {}), "student").cluster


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

    def clean(self) -> None:
        if self.errors:
            return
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
            self.version = sandbox_version(write_conf(spec))
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
