"""A form that is sent twice acts once, and both requests get the same answer.

Django masks the CSRF token afresh on every page that it draws. So two requests with the same token,
address and fields are one form sent twice: a double click, a reload or a retry. The first inserts
a `SentForm` row and stores its answer there. The second waits for that answer and repeats it.

Requests without a page's token among their fields pass untouched: the API's, an LMS's, and those of
scripts that send the `X-CSRFToken` header or the cookie's own value.
"""

import asyncio
import hashlib
import time
import zlib
from base64 import urlsafe_b64encode
from collections.abc import Awaitable, Callable, Mapping
from datetime import timedelta
from typing import Any

import msgspec
from cryptography.fernet import Fernet
from django.conf import settings
from django.contrib import messages
from django.contrib.messages.storage.cookie import CookieStorage
from django.core.files.uploadedfile import UploadedFile
from django.db import connection
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from classroom.lib.models import SentForm
from classroom.lib.writes import before_each_write

Handler = Callable[[HttpRequest], HttpResponse]
Application = Callable[[Any, Any, Any], Awaitable[None]]

MASKED_TOKEN_LENGTH = 64
REMEMBERED_FOR = timedelta(days=14)
LONGEST_WAIT = timedelta(seconds=60)
# A repeat that comes later than this may have been meant, so the sender is told of it.
DOUBLE_CLICK = timedelta(seconds=10)


class _Answer(msgspec.Struct):
    # The browser's session before and after, which differ if the form signed someone in or out.
    sessions: list[str]
    status: int
    headers: dict[str, str]
    cookies: list[str]
    content: bytes


def forms_act_once(get_response: Handler) -> Handler:
    """Middleware. It goes above those that set cookies, so that a repeat sets them too."""

    def guard(request: HttpRequest) -> HttpResponse:
        if len(request.POST.get("csrfmiddlewaretoken", "")) != MASKED_TOKEN_LENGTH:
            return get_response(request)
        digest, cipher = _identify(request)
        while True:
            sent, is_first = SentForm.objects.get_or_create(digest=digest)
            if is_first:
                return _answer_and_remember(request, get_response, sent, cipher)
            if sent.encrypted_answer is not None:
                return _repeat(request, sent, cipher) or get_response(request)
            if timezone.now() - sent.sent_at > LONGEST_WAIT:
                return render(request, "lib/unanswered.html", status=409)
            # Others may need the pooled connection meanwhile.
            connection.close()
            time.sleep(0.1)

    return guard


def _identify(request: HttpRequest) -> tuple[str, Fernet]:
    """The row's name and its key. Answers hold secrets, which only the same form can decrypt."""
    files = [(name, [_hash_of(each) for each in all_]) for name, all_ in request.FILES.lists()]
    form = ascii([request.get_full_path(), list(request.POST.lists()), files])
    keyed = salted_hmac("sent form", form, algorithm="sha512").digest()
    return keyed[:32].hex(), Fernet(urlsafe_b64encode(keyed[32:]))


def _hash_of(file: "UploadedFile[Any]") -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    file.seek(0)
    return digest.hexdigest()


def _session(cookies: Mapping[str, str]) -> str:
    names = (settings.SESSION_COOKIE_NAME, settings.CSRF_COOKIE_NAME)
    return " ".join(cookies.get(name, "") for name in names)


def _answer_and_remember(
    request: HttpRequest, get_response: Handler, sent: SentForm, cipher: Fernet
) -> HttpResponse:
    written: set[str] = set()
    with before_each_write(written.add):
        response = get_response(request)
    # A refusal may be tried again, and a download or a JSON reply must be fresh each time.
    is_page = response.get("Content-Type", "").startswith("text/html") and not response.streaming
    if not (written and is_page and response.status_code < 400):
        sent.delete()
        return response
    after = request.COOKIES | {name: each.value for name, each in response.cookies.items()}
    answer = _Answer(
        sessions=[_session(request.COOKIES), _session(after)],
        status=response.status_code,
        headers=dict(response.headers),
        cookies=[each.OutputString() for each in response.cookies.values()],
        content=response.content,
    )
    sent.encrypted_answer = cipher.encrypt(zlib.compress(msgspec.msgpack.encode(answer)))
    sent.save()
    SentForm.objects.filter(sent_at__lt=timezone.now() - REMEMBERED_FOR).delete()
    return response


def _repeat(request: HttpRequest, sent: SentForm, cipher: Fernet) -> HttpResponse | None:
    """Repeat the first answer, unless this is another session, such as the browser's next user."""
    packed = zlib.decompress(cipher.decrypt(bytes(sent.encrypted_answer or b"")))
    answer = msgspec.msgpack.decode(packed, type=_Answer)
    if _session(request.COOKIES) not in answer.sessions:
        return None
    onward = answer.headers.pop("Location", None)
    response = HttpResponseRedirect(onward) if onward else HttpResponse(answer.content)
    response.status_code = answer.status
    for name, value in answer.headers.items():
        response[name] = value
    for cookie in answer.cookies:
        response.cookies.load(cookie)
    if onward and timezone.now() - sent.sent_at > DOUBLE_CLICK:
        notices = CookieStorage(request)
        notices.add(messages.WARNING, _("This form was sent before, so it was not done again."))
        notices.update(response)
    return response


def finishing_posts(application: Application) -> Application:
    """Let a POST run to its end after its browser has gone.

    A double click drops the first request's connection. Django would then cancel the request and
    lose the answer that the second one is waiting for.
    """

    async def serve(scope: dict[str, Any], receive: Any, send: Any) -> None:
        if scope["method"] != "POST":
            return await application(scope, receive, send)
        has_body = False

        async def receive_only_the_body() -> Any:
            nonlocal has_body
            if has_body:
                await asyncio.Event().wait()
            message = await receive()
            has_body = not message.get("more_body")
            return message

        # Daphne also cancels a request, ten seconds after its connection closed.
        return await asyncio.shield(application(scope, receive_only_the_body, send))

    return serve
