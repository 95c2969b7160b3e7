"""A course's site."""

from msgspec import Struct

from classroom.api.routing import operation
from classroom.courses import sites
from classroom.courses.access import INSTRUCTORS, STAFF
from classroom.courses.models import Membership
from simcore.errors import InputError
from simcore.sites.catalogue import SHIPPED_SITES, builtin_site
from simcore.sites.report import Report


class NewSite(Struct, forbid_unknown_fields=True):
    """Give one: `files`, which are texts by their paths, a `zip` in base64, or a `builtin` name."""

    files: dict[str, str] = {}
    zip: bytes = b""
    builtin: str = ""


class Hosted(Struct):
    """`obstacle` says why the assignment keeps its own cluster. It is empty on the site."""

    assignment: int
    obstacle: str


class Site(Struct):
    """Every list is empty if the course has no site."""

    understood: list[str]
    dropped: list[str]
    warnings: list[str]
    assignments: list[Hosted]


@operation("GET", "courses/{course_id}/site/", STAFF)
def show_site(member: Membership) -> Site:
    """Show what was understood of the course's site, and which assignments run on it."""
    report = sites.report_of(member.course) or Report()
    hosted = [Hosted(each.pk, obstacle) for each, obstacle in sites.hostings(member.course)]
    return Site(report.understood, report.dropped, report.warnings, hosted)


@operation("PUT", "courses/{course_id}/site/", INSTRUCTORS)
def set_site(member: Membership, body: NewSite) -> Site:
    """Give the course a site, for its sandbox and its exercises."""
    if sum(map(bool, (body.files, body.zip, body.builtin))) != 1:
        raise InputError("Give one of `files`, `zip` and `builtin`.")
    if body.builtin and body.builtin not in SHIPPED_SITES:
        raise InputError(f"builtin: choose from {', '.join(SHIPPED_SITES)}")
    texts = {name: text.encode() for name, text in body.files.items()}
    files = builtin_site(body.builtin) if body.builtin else texts or {"site.zip": body.zip}
    sites.set_site(member, sites.checked_site(files))
    return show_site(member)


@operation("DELETE", "courses/{course_id}/site/", INSTRUCTORS, 204)
def remove_site(member: Membership) -> None:
    """Go back to the built-in clusters."""
    if member.course.site_key:
        sites.set_site(member, None)
