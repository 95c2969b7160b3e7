"""Choosing a course's site, or a built-in cluster for its sandbox, and describing either."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from django import forms
from django.db import transaction
from django.utils.translation import gettext_lazy as _
from django.utils.translation import ngettext
from msgspec import convert, to_builtins

from classroom.courses.actions import audit, sandbox_version, set_sandbox
from classroom.courses.forms import FilesField
from classroom.courses.models import Assignment, Course, ExerciseVersion, Membership
from classroom.courses.signals import site_changed
from classroom.lib.forms import errors_on
from classroom.lib.text import storable
from simcore.cluster import hostlists
from simcore.cluster.conf.builtin import BUILTIN_CLUSTERS, builtin_conf
from simcore.cluster.spec import ClusterSpec
from simcore.exercises import Variant, on_site, open_lab
from simcore.exercises.catalogue import with_laptop
from simcore.exercises.setting import lab_setup
from simcore.lab.setup import Setup
from simcore.sites.archives import unzipped
from simcore.sites.catalogue import BUILTIN_SITES, builtin_site
from simcore.sites.reading import Reading, read_site
from simcore.sites.report import Report
from simcore.zips import is_zip


class Hosting(NamedTuple):
    assignment: Assignment
    obstacle: str


def setup_of(course: Course) -> Setup:
    variant = Variant(0, {}, site=course.site_key)
    return lab_setup(course.sandbox.version.load(), variant, "student")


def cluster_of(course: Course) -> ClusterSpec:
    return setup_of(course).cluster


def describe_cluster(cluster: ClusterSpec) -> str:
    """Sum a cluster up, as in “campus: 36 nodes in 3 partitions”."""
    nodes = sum(hostlists.count(group.names) for group in cluster.nodes)
    partitions = len(cluster.partitions)
    return _("%(name)s: %(nodes)s in %(partitions)s") % {
        "name": cluster.name,
        "nodes": ngettext("%d node", "%d nodes", nodes) % nodes,
        "partitions": ngettext("%d partition", "%d partitions", partitions) % partitions,
    }


def report_of(course: Course) -> Report | None:
    reports = course.sites.filter(key=course.site_key).values_list("report", flat=True)
    return next((convert(each, Report) for each in reports), None)


def hostings(course: Course) -> Iterator[Hosting]:
    """Yield each assignment with the reason why the course's site cannot host it, or ""."""
    for assignment in course.graded_assignments if course.site_key else ():
        yield Hosting(assignment, assignment.version.obstacle_on(course.site_key))


def checked_site(files: Mapping[str, bytes]) -> Reading:
    """Read a folder, or one zip file of it, and open a lab there. Raises InputError."""
    contents = [*files.values()]
    reading = read_site(unzipped(contents[0]) if len(files) == 1 and is_zip(contents[0]) else files)
    sandbox = on_site(sandbox_version().load(), reading.site)
    open_lab(sandbox, Variant(0, {}, site=reading.site.key), "student")
    return reading


@transaction.atomic
def set_site(by: Membership, reading: Reading | None, cluster: str | None = None) -> None:
    """Set the course's site. With none, the sandbox gets the built-in `cluster`."""
    course = by.course
    # Two uploads at once must not leave the sandbox of one with the site of the other.
    Course.objects.select_for_update().get(pk=course.pk)
    had_laptop, course.site_key = bool(setup_of(course).laptop), ""
    if reading:
        site, course.site_key = reading.site, reading.site.key
        report = {
            part: [*map(storable, each)] for part, each in to_builtins(reading.report).items()
        }
        # The newest row comes last, even if the course has had this site before.
        course.sites.filter(key=site.key).delete()
        course.sites.create(key=site.key, packed=site.encode(), report=report)
    course.save(update_fields=["site_key"])
    _store_sandbox(course, sandbox_version(cluster and builtin_conf(cluster)), had_laptop)
    audit(by, str(_("Changed the course’s site.") if reading else _("Chose a built-in cluster.")))
    transaction.on_commit(lambda: site_changed.send(Course, course=course))


def _store_sandbox(course: Course, like: ExerciseVersion, laptop: bool) -> None:
    set_sandbox(course, ExerciseVersion.objects.store("sandbox", with_laptop(like.files, laptop)))


class SiteForm(forms.Form):
    file = FilesField(
        label=_("Your site"),
        help_text=_(
            "A slurm.conf alone, several files, or a zip file of the site’s folder, up to 32 MB."
        ),
        required=False,
        allow_empty_file=True,
    )
    builtin = forms.ChoiceField(
        label=_("Or a built-in one"),
        choices=[("", "–"), *((name, name) for name in BUILTIN_SITES)],
        required=False,
    )
    laptop = forms.BooleanField(
        label=_("Start the sandbox on a laptop"),
        help_text=_("Students then log in to the cluster with ssh, and copy their files to it."),
        required=False,
    )

    def __init__(self, course: Course, **submitted: Any) -> None:
        super().__init__(**submitted, initial={"laptop": bool(setup_of(course).laptop)})
        self.reading: Reading | None = None

    def clean(self) -> None:
        if self.errors or self.changed_data == ["laptop"]:
            return
        uploads, builtin = self.cleaned_data["file"], self.cleaned_data["builtin"]
        files = {str(each.name): each.read() for each in uploads}
        if len(files) < len(uploads):
            raise forms.ValidationError(_("Two files have one name. Upload a zip file instead."))
        if bool(files) == bool(builtin):
            raise forms.ValidationError(_("Either choose files or pick a built-in cluster."))
        if builtin not in BUILTIN_CLUSTERS:
            with errors_on(self):
                self.reading = checked_site(files or builtin_site(builtin))

    @transaction.atomic
    def store(self, by: Membership) -> None:
        if self.reading or self.cleaned_data["builtin"]:
            set_site(by, self.reading, None if self.reading else self.cleaned_data["builtin"])
        if "laptop" in self.changed_data:
            _store_sandbox(by.course, by.course.sandbox.version, self.cleaned_data["laptop"])
            audit(by, str(_("Changed where the sandbox starts.")))
