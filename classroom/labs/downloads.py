"""A lab's files and transcript, which are too large for its socket."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from posixpath import basename
from threading import Lock

import msgspec
from django.db import connection
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import compress_sequence
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from classroom.courses.access import course_member
from classroom.courses.models import Membership
from classroom.labs import access, history, journal
from simcore.errors import InputError
from simcore.lab import files
from simcore.lab.driving import transcript as text_of
from simcore.lab.events import Event
from simcore.shell.fs import FsError

# Only a sparse file is larger than this, so it shrinks to little when compressed.
LARGEST_PLAIN = 16 * 1024 * 1024

_one_each: defaultdict[int, Lock] = defaultdict(Lock)


@contextmanager
def reading(request: HttpRequest, member: Membership, lab_id: int) -> Iterator[int]:
    """Yield the lab's last step. One person's downloads queue, without a database connection."""
    granted = access.check([access.Claim(request.session.session_key or "", lab_id)])
    if not any(grant.membership_id == member.pk for grant in granted.values()):
        raise Http404
    if _one_each[member.pk].locked():
        connection.close()
    with _one_each[member.pk]:
        yield history.last_step(lab_id)[0]


def _attachment(name: str, content: bytes, **headers: str) -> HttpResponse:
    headers["Content-Disposition"] = content_disposition_header(True, basename(name)) or ""
    return HttpResponse(content, "application/octet-stream", headers=headers)


@course_member
@require_safe
@never_cache
def file(request: HttpRequest, member: Membership, lab_id: int) -> HttpResponse:
    """The file at `?path=` or, with no path, the home folder as a zip."""
    with reading(request, member, lab_id) as number:
        if not number:
            raise Http404
        lab, path = journal.rebuild(lab_id, number).simulation, request.GET.get("path")
        try:
            if not path:
                return _attachment("home.zip", files.pack_home(lab).content)
            machine, there = lab.locate(path)
            if (inode := machine.find(there)) is None:
                raise Http404
            if LARGEST_PLAIN < inode.size <= files.MAX_PACKED:
                packed = b"".join(compress_sequence(machine.extents(there).chunks()))
                return _attachment(path, packed, **{"Content-Encoding": "gzip"})
            found = files.read(lab, path, files.MAX_PACKED)
        except (InputError, FsError) as error:
            return HttpResponse(str(error), "text/plain; charset=utf-8", 400)
    about = {"X-File-Version": found.version, "X-File-Writable": str(found.writable).lower()}
    return _attachment(path, found.content, **about)


@course_member
@require_safe
@never_cache
def transcript(request: HttpRequest, member: Membership, lab_id: int) -> HttpResponse:
    with reading(request, member, lab_id) as number:
        steps = history.scrollback(history.attempt_at(lab_id, number or 1), number, LARGEST_PLAIN)
        text = "".join(text_of(msgspec.json.decode(s.events, type=list[Event])) for s in steps)
    return _attachment("terminal.txt", text.encode())
