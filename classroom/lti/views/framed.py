"""Pages that an LMS may show in a frame. They use no session, which a frame does not get."""

import logging
import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from classroom.accounts.access import View, declare, public
from classroom.courses.models import Assignment, Membership, Role
from classroom.courses.pages import ids_in
from classroom.lib.addresses import is_secure
from classroom.lib.environment import host_cookie
from classroom.lib.middleware import POLICY
from classroom.lti import keys, launches, linking
from classroom.lti.claims import LinkSettings
from classroom.lti.launches import LaunchError, Visit
from classroom.signon.gate import ignores_session

INITIATION = ("iss", "client_id", "login_hint", "lti_message_hint")
BROWSER_COOKIE, TICKET_COOKIE = host_cookie("lti_browser"), host_cookie("lti_ticket")

logger = logging.getLogger(__name__)


def framed(view: Callable[[HttpRequest], HttpResponse]) -> View:
    @wraps(view)
    def shown(request: HttpRequest) -> HttpResponse:
        try:
            response = view(request)
        except LaunchError as error:
            logger.warning("LTI launch refused: %s", error)
            response = _page(request, "refused", error=error)
            response.status_code = error.status
        # An LMS's pages are often not at its issuer's address, so any site may be the frame.
        policy = POLICY.format(nonce=request.csp_nonce)  # type: ignore[attr-defined]
        policy = policy.replace("frame-ancestors 'none'", "frame-ancestors *")
        response["Content-Security-Policy"] = policy.replace("form-action 'self'", "form-action *")
        # An LMS that opened this window expects to hear back through `window.opener`.
        response["Cross-Origin-Opener-Policy"] = "unsafe-none"
        return response

    return declare("lti", ignores_session(csrf_exempt(xframe_options_exempt(never_cache(shown)))))


def _page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    return render(request, f"lti/{name}.html", context)


def _in_frame(request: HttpRequest) -> bool:
    return request.headers.get("Sec-Fetch-Dest") != "document"


@public
@ignores_session
@require_safe
def key_set(request: HttpRequest) -> HttpResponse:
    return JsonResponse(keys.public_keys())


@framed
def login(request: HttpRequest) -> HttpResponse:
    given = request.POST if request.method == "POST" else request.GET
    initiation = {name: given[name] for name in INITIATION if name in given}
    platform = launches.platform_for(initiation)
    if browser := request.COOKIES.get(BROWSER_COOKIE):
        return HttpResponseRedirect(launches.authentication_url(platform, initiation, browser))
    again = f"{request.path}?{urlencode(initiation)}"
    if "cookie_set" in given:
        # The cookie was blocked. We check first, as some LMSs answer each hint only once.
        return _page(request, "new_window", again=again, in_frame=_in_frame(request))
    response = HttpResponseRedirect(f"{again}&cookie_set=1")
    # Browsers that block third-party cookies keep partitioned ones, which `set_cookie` lacks.
    attributes = "Path=/; Secure; HttpOnly; SameSite=None; Partitioned"
    response["Set-Cookie"] = f"{BROWSER_COOKIE}={secrets.token_urlsafe(24)}; {attributes}"
    return response


@framed
@require_POST
def launch(request: HttpRequest) -> HttpResponse:
    form = request.POST
    if "error" in form:
        cause = form.get("error_description") or form["error"]
        raise LaunchError(_("The LMS did not sign you in: %s") % str(cause)[:200])
    browser = request.COOKIES.get(BROWSER_COOKIE, "")
    ticket = launches.accept(form.get("id_token", ""), form.get("state", ""), browser)
    visit = launches.visit_for(ticket)
    context = visit.context()
    if context:
        linking.note_services(visit.message, context)
    if visit.message.choosing:
        return _choice(request, visit, ticket)
    if not _in_frame(request):
        return _to_own_window(ticket)
    return _page(request, "open", ticket=ticket, title=visit.message.context.name)


def _own_ticket(request: HttpRequest) -> str:
    """No other site may make a browser spend a ticket, and so sign it in as someone else."""
    if request.headers.get("Origin") != settings.PUBLIC_URL:
        raise LaunchError(_("This link has expired. Open it again in your LMS."))
    return request.POST.get("ticket", "")


@framed
@require_POST
def open_window(request: HttpRequest) -> HttpResponse:
    return _to_own_window(_own_ticket(request))


def _to_own_window(ticket: str) -> HttpResponse:
    """The GET that follows carries the session's cookie, which a POST from elsewhere does not."""
    response = redirect("lti_arrive")
    secure = settings.SESSION_COOKIE_SECURE
    response.set_cookie(TICKET_COOKIE, ticket, secure=secure, httponly=True, samesite="Lax")
    return response


@framed
@require_POST
def choose(request: HttpRequest) -> HttpResponse:
    ticket = _own_ticket(request)
    return _choice(request, launches.visit_for(ticket), ticket)


def _checked_settings(visit: Visit) -> LinkSettings:
    choosing = visit.message.choosing
    if choosing is None:
        raise LaunchError(_("This link has expired. Open it again in your LMS."))
    if not is_secure(choosing.deep_link_return_url):
        raise LaunchError(_("The LMS gave an address without https."))
    return choosing


def _choice(request: HttpRequest, visit: Visit, ticket: str) -> HttpResponse:
    choosing, member = _checked_settings(visit), visit.member()

    def go_back(chosen: list[Assignment]) -> HttpResponse:
        answer = linking.response_for(visit, choosing, chosen)
        return _page(request, "go_back", url=choosing.deep_link_return_url, answer=answer)

    # Every page leads back, so that the LMS can close its frame (Deep Linking 2.3).
    if "cancel" in request.POST:
        return go_back([])
    if visit.message.role != Role.INSTRUCTOR:
        text = _("Only the course’s instructors can add links to assignments.")
        return _page(request, "refused", error=text, ticket=ticket)
    if "ltiResourceLink" not in choosing.accept_types:
        text = _("This part of the LMS takes no links to assignments.")
        return _page(request, "refused", error=text, ticket=ticket)
    membership = member.membership if member else None
    if not (
        membership and membership.is_instructor and membership.status == Membership.Status.ACTIVE
    ):
        return _page(request, "link_first", ticket=ticket)
    offered, several = membership.course.taught_assignments, linking.is_on(choosing.accept_multiple)
    ids = ids_in(request.POST.getlist("assignment"))[: None if several else 1]
    chosen = [each for each in offered if each.pk in ids]
    if not chosen:
        context = {"course": membership.course, "assignments": offered, "several": several}
        return _page(request, "choose", ticket=ticket, **context)
    return go_back(chosen)
