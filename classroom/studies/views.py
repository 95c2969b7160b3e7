from django.contrib import messages
from django.db.models import Count, Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from classroom.courses.access import SignedInRequest, course_instructor
from classroom.courses.models import Membership
from classroom.courses.pages import download, submitted
from classroom.studies import replaying
from classroom.studies.forms import MAX_TRACE_MB, StudyForm
from classroom.studies.models import Study
from simcore.experiments.tables import Rows, named_digests, sweep_report, table_csv
from simcore.reports.charts import duration
from simcore.reports.page import CONTENT_POLICY
from simcore.reports.report import caveats, series_by_name


@course_instructor
def studies(request: SignedInRequest, member: Membership) -> HttpResponse:
    form = StudyForm(member.course, **submitted(request))
    if form.is_valid():
        if form.unsimulated:
            text = _("These settings of slurm.conf are not simulated: %(names)s")
            messages.warning(request, text % {"names": ", ".join(form.unsimulated)})
        return redirect(form.save())
    left = Count("runs", filter=Q(runs__outcome=None))
    context = {
        "tab": "settings",
        "form": form,
        "studies": member.course.studies.annotate(left=left).order_by("-pk"),
        "megabytes": MAX_TRACE_MB,
        "limits": replaying.UPLOAD_LIMITS,
    }
    return render(request, "studies/studies.html", context)


@course_instructor
def study(request: SignedInRequest, member: Membership, study_id: int) -> HttpResponse:
    found = get_object_or_404(member.course.studies, pk=study_id)
    # Asked first, so that a replay which ends in between is not missed.
    waiting = list(found.runs.filter(outcome=None).values_list("key", flat=True))
    rows = _rows(found)
    digests = named_digests(rows) if rows else []
    summaries = (
        {name: each.summary for name, each in series_by_name(digests).items()} if digests else {}
    )
    failures: dict[str, list[str]] = {}
    for labels, outcome in rows:
        if outcome.error:
            failures.setdefault(outcome.error, []).append(labels["policy"])
    context = {
        "tab": "settings",
        "study": found,
        "waiting": waiting,
        "failures": failures.items(),
        "caveats": caveats(digests) if digests else [],
        "figures": [
            (name, each, *map(duration, (each.mean_wait, each.p95_wait, each.makespan)))
            for name, each in summaries.items()
        ],
    }
    return render(request, "studies/study.html", context)


@course_instructor
def report(request: SignedInRequest, member: Membership, study_id: int) -> HttpResponse:
    found = get_object_or_404(member.course.studies, pk=study_id)
    html = sweep_report(found.name, _succeeded(found))
    if "download" in request.GET:
        return download(html.encode(), f"{found.name}.html", "text/html; charset=utf-8")
    policy = f"{CONTENT_POLICY}; frame-ancestors 'none'; sandbox"
    return HttpResponse(html, headers={"Content-Security-Policy": policy})


@course_instructor
def table(request: SignedInRequest, member: Membership, study_id: int) -> HttpResponse:
    found = get_object_or_404(member.course.studies, pk=study_id)
    content = table_csv(_succeeded(found)).encode("utf-8-sig")
    return download(content, f"{found.name}.csv", "text/csv; charset=utf-8")


@course_instructor
@require_POST
def delete(request: SignedInRequest, member: Membership, study_id: int) -> HttpResponse:
    get_object_or_404(member.course.studies, pk=study_id).delete()
    messages.success(request, _("The replay is deleted."))
    return redirect("studies", member.course_id)


def _rows(found: Study) -> Rows:
    return [
        ({"trace": found.name, "cluster": found.cluster, "policy": replay.key}, outcome)
        for replay in found.runs.all()
        if (outcome := replay.read_outcome())
    ]


def _succeeded(found: Study) -> Rows:
    """The rows of a study that has something to show."""
    rows = _rows(found)
    if not any(outcome.digest for _labels, outcome in rows):
        raise Http404
    return rows
