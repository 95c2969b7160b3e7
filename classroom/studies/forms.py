from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.utils.translation import gettext_lazy as _

from classroom.courses.models import Course
from classroom.lib.forms import errors_on
from classroom.studies import replaying
from classroom.studies.models import Study
from simcore.cluster.conf.reader import read_twin
from simcore.cluster.spec import ClusterSpec
from simcore.cluster.twin import Twin
from simcore.experiments.api import MAX_CORES, MAX_NODES, choose_cluster
from simcore.experiments.grid import content_hash
from simcore.experiments.runs import RunSpec
from simcore.scheduling.policies import POLICIES
from simcore.sites.history import twin_of
from simcore.zips import is_zip, read_zip

MAX_TRACE_MB = 25
MAX_CONF_MB = 1
MAX_ZIPPED_FILES = 100
MAX_UNZIPPED_MB = 4
MAX_STUDIES = 100
MAX_UNFINISHED = 3


class StudyForm(forms.Form):
    trace = forms.FileField(
        label=_("Trace"),
        max_length=200,
        help_text=_("SWF, the output of sacct, or a WfFormat workflow. It may be gzipped."),
    )
    nodes = forms.IntegerField(
        label=_("Nodes"),
        min_value=1,
        max_value=MAX_NODES,
        required=False,
        help_text=_("For an SWF trace, give its number of processors."),
    )
    cores = forms.IntegerField(
        label=_("Cores on each node"), min_value=1, max_value=MAX_CORES, initial=1, required=False
    )
    conf = forms.FileField(
        label=_("Or a slurm.conf"),
        max_length=200,
        required=False,
        help_text=_("For shares, QOS and limits, zip it with the output of sacctmgr dump."),
    )
    policies = forms.MultipleChoiceField(
        label=_("Policies"),
        choices=[(name, name) for name in POLICIES],
        initial=["easy", "slurm"],
        widget=forms.CheckboxSelectMultiple,
    )
    columns = forms.CharField(
        label=_("Columns"),
        max_length=2000,
        required=False,
        help_text=_("Only for a sacct dump with no header: the list that followed -o."),
    )

    def __init__(self, course: Course, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._course = course
        self.unsimulated: tuple[str, ...] = ()

    def clean_trace(self) -> bytes:
        return _content(self.cleaned_data["trace"], MAX_TRACE_MB)

    def clean_conf(self) -> ClusterSpec | None:
        spec = None
        if upload := self.cleaned_data["conf"]:
            with errors_on(self, "conf"):
                spec, self.unsimulated = _twin(_content(upload, MAX_CONF_MB))
        return spec

    def clean(self) -> None:
        given, studies = self.cleaned_data, self._course.studies
        if not self.errors and bool(given["nodes"]) == bool(given["conf"]):
            self.add_error("nodes", _("Give either a number of nodes or a slurm.conf."))
        if studies.count() >= MAX_STUDIES:
            text = _("A course keeps %(count)d replays. Delete one first.")
            self.add_error(None, text % {"count": MAX_STUDIES})
        if studies.filter(traces__isnull=False).count() >= MAX_UNFINISHED:
            text = _("%(count)d traces are still being replayed. Wait for one of them.")
            self.add_error(None, text % {"count": MAX_UNFINISHED})

    def save(self) -> Study:
        given = self.cleaned_data
        spec = given["conf"] or choose_cluster(given["nodes"], given["cores"] or 1).spec
        cluster = self.files["conf"] if given["conf"] else f"{given['nodes']} nodes"
        study = Study(course=self._course, name=str(self.files["trace"]), cluster=str(cluster))
        key, fields = content_hash(given["trace"]), given["columns"].replace(",", " ").split()
        runs = {
            policy: RunSpec(spec, policy, key, tuple(fields), unsimulated=self.unsimulated)
            for policy in given["policies"]
        }
        replaying.start(study, runs, {key: given["trace"]})
        return study


def _twin(content: bytes) -> Twin:
    if is_zip(content):
        too_large = f"the zip may hold {MAX_ZIPPED_FILES} files and {MAX_UNZIPPED_MB} MB"
        files = read_zip(content, MAX_ZIPPED_FILES, MAX_UNZIPPED_MB << 20, too_large)
        return twin_of({path: file.content for path, file in files.items()})
    return read_twin(content.decode("utf-8-sig", "replace"))


def _content(upload: "UploadedFile[bytes]", megabytes: int) -> bytes:
    if (upload.size or 0) > megabytes << 20:
        text = _("This file is larger than %(size)d MB.")
        raise forms.ValidationError(text % {"size": megabytes})
    content: bytes = upload.read()
    return content
