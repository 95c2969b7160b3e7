"""From typed functions to JSON views. The same types make the OpenAPI document."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
from django import forms
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from classroom.accounts.access import View, declare
from classroom.accounts.limits import within_limit
from classroom.api.models import Token
from classroom.courses.access import membership_in, require_role
from classroom.courses.archiving import visiting
from classroom.courses.models import Membership, Role
from classroom.signon.gate import factors_of, ignores_session
from simcore.errors import InputError

Handler = TypeVar("Handler", bound=Callable[..., object])
Moment = Annotated[datetime, msgspec.Meta(tz=True)]
Form = TypeVar("Form", bound=forms.BaseForm)


class Problem(msgspec.Struct):
    error: str


class RefusalError(Exception):
    def __init__(self, status: int, message: str, **headers: str) -> None:
        super().__init__(message)
        self.status, self.headers = status, headers


@dataclass(frozen=True)
class Operation:
    """`handler(member, **path_ids)` also gets the decoded request if it has a `body`."""

    method: str
    path: str
    roles: tuple[Role, ...]
    status: int
    handler: Callable[..., object]
    body: Any
    reply: Any

    @property
    def description(self) -> str:
        return inspect.getdoc(self.handler) or ""


OPERATIONS: list[Operation] = []


def operation(
    method: str, path: str, roles: tuple[Role, ...], status: int = 200
) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        types = get_type_hints(handler)
        OPERATIONS.append(
            Operation(method, path, roles, status, handler, types.get("body"), types["return"])
        )
        return handler

    return register


def valid(form: Form) -> Form:
    """The pages' own forms judge what the API is sent."""
    if not form.is_valid():
        causes = (f"{name}: {' '.join(map(str, texts))}" for name, texts in form.errors.items())
        raise InputError(" ".join(causes))
    return form


def view_for(path: str) -> View:
    by_method = {each.method: each for each in OPERATIONS if each.path == path}

    def view(request: HttpRequest, **ids: int) -> HttpResponse:
        try:
            return _answer(request, by_method, ids)
        except RefusalError as error:
            return _json(Problem(str(error)), error.status, error.headers)
        except Http404:
            return _json(Problem("There is no such thing in this token’s course."), 404)
        except PermissionDenied as error:
            return _json(Problem(str(error) or "Your role does not allow this."), 403)
        except RequestDataTooBig:
            return _json(Problem("The request is too large."), 413)
        except InputError as error:
            return _json(Problem(str(error)), 400)

    return declare("api_token", ignores_session(csrf_exempt(never_cache(view))))


def _json(content: object, status: int, headers: dict[str, str] | None = None) -> HttpResponse:
    body = b"" if content is None else msgspec.json.encode(content)
    return HttpResponse(body, "application/json", status, headers=headers)


def _answer(
    request: HttpRequest, by_method: dict[str, Operation], ids: dict[str, int]
) -> HttpResponse:
    token, member = _authenticate(request)
    if not (chosen := by_method.get(request.method or "")):
        raise RefusalError(405, "This method is not allowed here.", Allow=", ".join(by_method))
    if ids.pop("course_id", member.course_id) != member.course_id:
        raise Http404
    writes = chosen.method != "GET"
    require_role(member, chosen.roles)
    if writes and not token.writes:
        raise PermissionDenied("This token may only read.")
    with visiting(member.course, to_change=writes), timezone.override(member.course.zone):
        body = {"body": _decoded(request.body, chosen.body)} if chosen.body else {}
        return _json(chosen.handler(member, **ids, **body), chosen.status)


def _decoded(content: bytes, shape: Any) -> object:
    try:
        body = msgspec.json.decode(content, type=shape)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(str(error)) from None
    if b"\\u0000" in content.replace(b"\\\\", b""):
        raise InputError("Text cannot hold a null character.")
    return body


def _authenticate(request: HttpRequest) -> tuple[Token, Membership]:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    token = Token.find(secret.strip()) if scheme.lower() == "bearer" else None
    if token is None:
        challenge = {"WWW-Authenticate": "Bearer"}
        raise RefusalError(401, "Send a current token: Authorization: Bearer TOKEN", **challenge)
    if not within_limit(request, "api", str(token.pk)):
        raise RefusalError(429, "Too many requests.", **{"Retry-After": "60"})
    member = membership_in(token.user_id, token.course_id)
    if member is None:
        raise PermissionDenied("This token’s maker is no longer in the course.")
    if factors_of([token.user_id])[token.user_id].is_missing:
        raise PermissionDenied("This token’s maker must first set up a second factor.")
    now = timezone.now()
    if not token.last_used_at or token.last_used_at < now - timedelta(minutes=1):
        Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token, member
