"""Health, readiness, metrics, the status page, and the page for an outage."""

import sys
from typing import Any

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.crypto import constant_time_compare
from django.utils.translation import gettext_lazy as _
from django.views import defaults
from django.views.decorators.cache import never_cache
from redis import RedisError

from classroom.accounts.access import declare, public, site_admin
from classroom.background.database import DATABASE_TROUBLE
from classroom.background.models import Process
from classroom.lib.mail import MailError
from classroom.ops.health import Readings, problems
from classroom.ops.metrics import metric_lines, metrics_token

DATABASE_IS_DOWN = _("The database cannot be reached, or cannot store anything.")
OUTAGES: list[tuple[Any, Any]] = [
    (DATABASE_TROUBLE, DATABASE_IS_DOWN),
    (RedisError, _("Redis, a service that this site needs, cannot be reached.")),
    (MailError, _("The mail could not be sent.")),
]


def _text(text: str, status: int = 200) -> HttpResponse:
    return HttpResponse(f"{text}\n", "text/plain; charset=utf-8", status)


@public
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    return _text("ok")


@public
@never_cache
def readiness(request: HttpRequest) -> HttpResponse:
    try:
        found = problems()
    except DATABASE_TROUBLE:
        found = [str(DATABASE_IS_DOWN)]
    return _text("\n".join(found), 503) if found else _text("ready")


@never_cache
def _metrics(request: HttpRequest) -> HttpResponse:
    if not constant_time_compare(
        request.headers.get("Authorization", ""), f"Bearer {metrics_token()}"
    ):
        refusal = _text("this needs the token that the status page shows", 401)
        refusal["WWW-Authenticate"] = "Bearer"
        return refusal
    lines = "\n".join(metric_lines(Readings.take()))
    return HttpResponse(f"{lines}\n", "text/plain; version=0.0.4; charset=utf-8")


metrics = declare("metrics_token", _metrics)


@site_admin
@never_cache
def status(request: HttpRequest) -> HttpResponse:
    readings = Readings.take()
    p95 = readings.p95_bound()
    context = {
        "readings": readings,
        "labs_attached": readings.total("labs_attached"),
        "crashes": readings.total("crashes"),
        "p95_ms": p95 and round(p95 * 1000),
        "problems": problems(),
        "silent": Process.objects.exclude(pk__in=[each.pk for each in readings.processes]),
        "disk_is_low": readings.disk_free < 1024**3,
        "database": connection.display_name,
        "retention_days": settings.RETENTION_DAYS,
        "metrics_token": metrics_token(),
    }
    return render(request, "ops/status.html", context)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`. It names the cause when a service that we depend on is down."""
    cause = next((text for kind, text in OUTAGES if isinstance(sys.exception(), kind)), None)
    if cause is None:
        return defaults.server_error(request)
    if request.path.startswith("/api/"):
        return JsonResponse({"error": cause}, status=503)
    # Given the request, the template would ask the database who is signed in.
    return HttpResponse(render_to_string("ops/unavailable.html", {"cause": cause}), status=503)
