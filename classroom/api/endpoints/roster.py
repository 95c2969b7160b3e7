"""The course and its people."""

from collections import Counter
from typing import Annotated, Any, Literal

import msgspec
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from msgspec import Meta, Struct

from classroom.api.routing import operation
from classroom.courses import actions
from classroom.courses.access import INSTRUCTORS, STAFF
from classroom.courses.models import Membership
from classroom.rosters import importing
from classroom.rosters.reading import roster
from classroom.rosters.reading.addresses import is_address
from classroom.rosters.reading.rows import ListedStudent
from classroom.rosters.reading.tables import MAX_ROWS
from simcore.errors import InputError

Name = Annotated[str, Meta(max_length=roster.LENGTHS["name"])]


class Course(Struct):
    id: int
    title: str
    term: str
    time_zone: str
    archived: bool


class Person(Struct):
    """One person in the course. `has_account` is false until they have joined."""

    id: int
    name: str
    role: str
    status: str
    email: str
    login: str
    student_id: str
    sections: list[str]
    has_account: bool


class NewStudent(Struct, forbid_unknown_fields=True):
    """A student needs an `email` or a `login`."""

    name: Name = ""
    email: Annotated[str, Meta(max_length=roster.LENGTHS["email"])] = ""
    login: Annotated[str, Meta(max_length=roster.LENGTHS["login"])] = ""
    student_id: Annotated[str, Meta(max_length=roster.LENGTHS["student_id"])] = ""
    sections: Annotated[list[Name], Meta(max_length=20)] = []


class Roster(Struct, forbid_unknown_fields=True):
    students: Annotated[list[NewStudent], Meta(max_length=MAX_ROWS)]


class Imported(Struct):
    summary: str


class StatusChange(Struct, forbid_unknown_fields=True):
    status: Literal["active", "dropped"]


def _described(memberships: QuerySet[Membership]) -> list[Person]:
    sections: dict[int, list[str]] = {}
    links = Membership.sections.through.objects.filter(membership__in=memberships)
    for pk, name in links.order_by("section__name").values_list("membership", "section__name"):
        sections.setdefault(pk, []).append(name)
    fields = ("id", "name", "role", "status", "email", "login", "student_id")
    return [
        Person(has_account=row.pop("user") is not None, sections=sections.get(row["id"], []), **row)
        for row in map(dict[str, Any], memberships.values("user", *fields))
    ]


@operation("GET", "courses/", STAFF)
def list_courses(member: Membership) -> list[Course]:
    """List the one course that this token is for."""
    return [msgspec.convert(member.course, Course, from_attributes=True)]


@operation("GET", "courses/{course_id}/roster/", STAFF)
def list_people(member: Membership) -> list[Person]:
    """List students and staff, dropped ones included."""
    return _described(member.course.memberships.all())


@operation("POST", "courses/{course_id}/roster/", INSTRUCTORS)
def import_roster(member: Membership, body: Roster) -> Imported:
    """Add students and update those who are there, as a roster file does. Nobody is dropped."""
    people = [
        ListedStudent(
            name=each.name.strip(),
            email=each.email.strip(),
            login=each.login.strip(),
            student_id=each.student_id.strip(),
            sections=[name.strip() for name in each.sections if name.strip()],
        )
        for each in body.students
    ]
    counts = Counter(person.key for person in people)
    for index, person in enumerate(people):
        if not person.key or (person.email and not is_address(person.email)):
            raise InputError(f"students[{index}] needs a valid email, or only a login")
        if counts[person.key] > 1:
            raise InputError(f"{person.key} is listed twice")
    return Imported(importing.carry_out(roster.Roster(people), member))


@operation("PATCH", "courses/{course_id}/roster/{person_id}/", INSTRUCTORS)
def set_status(member: Membership, person_id: int, body: StatusChange) -> Person:
    """Drop someone, or restore them with their work."""
    membership = get_object_or_404(member.course.memberships, pk=person_id)
    if membership == member:
        raise InputError("You cannot drop yourself.")
    if membership.status != body.status:
        actions.set_status([membership], Membership.Status(body.status), member)
    return _described(Membership.objects.filter(pk=membership.pk))[0]
