"""Health, readiness, metrics and the status page."""

from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache

from classroom.accounts.access import declare, public, site_admin
from classroom.background.database import DATABASE_TROUBLE
from classroom.ops.health import Readings, has_workers, queue_depth
from classroom.ops.metrics import metric_lines, metrics_token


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
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
        if not has_workers():
            return _text("no worker is running", 503)
    except DATABASE_TROUBLE:
        return _text("the database cannot be reached", 503)
    return _text("Redis cannot be reached", 503) if queue_depth() is None else _text("ready")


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
        "has_workers": has_workers(),
        "disk_is_low": readings.disk_free < 1024**3,
        "database": connection.display_name,
        "retention_days": settings.RETENTION_DAYS,
        "metrics_token": metrics_token(),
    }
    return render(request, "ops/status.html", context)
