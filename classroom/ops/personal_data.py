"""Exporting and deleting one person's data."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.contrib import admin
from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.serializers.json import DjangoJSONEncoder
from django.db import transaction
from django.db.models import CASCADE, BinaryField, ForeignObjectRel, Model, Q

from classroom.accounts.models import User, sign_in_name
from classroom.courses.models import Membership
from classroom.labs import blobs, journal
from classroom.labs.models import Blob, Checkpoint, Lab, Step
from classroom.labs.notify import recheck_members
from simcore.errors import InputError
from simcore.lab.driving import transcript
from simcore.lab.queries import FileContent, PackHome, Refusal
from simcore.lab.replying import reply

# Credentials stay out of an export. So do binary fields, which hold exercises' answers.
SECRET_FIELDS = {"password", "code", "digest", "token", "token_secret", "key", "secret", "data"}


@dataclass(frozen=True)
class Person:
    user: User | None
    memberships: list[Membership]

    def __str__(self) -> str:
        account = f"the account {self.user.username}" if self.user else "no account"
        return f"{account} and {len(self.memberships)} place(s) in courses"


def find_person(name: str) -> Person:
    if user := User.objects.filter(username=sign_in_name(name)).first():
        return Person(user, list(user.memberships.all()))
    rows = Membership.objects.filter(Q(email__iexact=name) | Q(login__iexact=name), user=None)
    if not name or not rows:
        raise InputError(f"no account and no unclaimed roster row is called {name!r}")
    return Person(None, list(rows))


def export_person(person: Person, file: IO[bytes]) -> None:
    records: defaultdict[str, dict[object, dict[str, Any]]] = defaultdict(dict)
    for row in _rows_of(person):
        fields = [each for each in row._meta.concrete_fields if not isinstance(each, BinaryField)]
        records[row._meta.label_lower][row.pk] = {
            field.name: field.value_from_object(row)
            for field in fields
            if field.name not in SECRET_FIELDS
        }
    tables = {label: list(rows.values()) for label, rows in records.items()}
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        archive.writestr("records.json", json.dumps(tables, cls=DjangoJSONEncoder, indent=1))
        for lab in Lab.objects.filter(membership__in=person.memberships):
            _export_lab(lab, archive)


def _rows_of(person: Person) -> Iterator[Model]:
    for root in filter(None, [person.user, *person.memberships]):
        yield from _with_dependants(root)


def _with_dependants(row: Model) -> Iterator[Model]:
    """Find all that would be deleted with the row, so that no table is forgotten."""
    yield row
    for relation in row._meta.get_fields(include_hidden=True):
        if isinstance(relation, ForeignObjectRel) and relation.on_delete is CASCADE:
            model: Any = relation.related_model
            if model not in (Step, Checkpoint, Blob):
                for dependant in model._base_manager.filter(**{relation.field.name: row}):
                    yield from _with_dependants(dependant)


def _export_lab(lab: Lab, archive: ZipFile) -> None:
    for attempt in lab.attempts.all():
        folder, number = f"lab-{lab.pk}/attempt-{attempt.number}", 0
        with archive.open(f"{folder}/terminal.txt", "w", force_zip64=True) as terminal:
            for step in lab.steps.filter(attempt=attempt.number).order_by("number").iterator(200):
                number = step.number
                terminal.write(transcript(journal.events_of(step)).encode())
        # An old attempt's files may have been pruned to keep the lab within its budget.
        is_kept = lab.checkpoints.filter(number__lte=number).exists()
        home = reply(journal.rebuild(lab.pk, number).simulation, PackHome()) if is_kept else None
        if isinstance(home, FileContent):
            archive.writestr(f"{folder}/home.zip", home.content)
        else:
            cause = home.error if isinstance(home, Refusal) else "its files are not stored"
            archive.writestr(f"{folder}/no-home.txt", f"There is no home.zip: {cause}.\n")


def delete_person(person: Person) -> None:
    membership_ids = [each.pk for each in person.memberships]
    with transaction.atomic():
        # The admin site's history names each row that was changed there.
        for row in _rows_of(person):
            if admin.site.is_registered(type(row)):
                kind = ContentType.objects.get_for_model(row)
                LogEntry.objects.filter(content_type=kind, object_id=row.pk).delete()
        Membership.objects.filter(pk__in=membership_ids).delete()
        if person.user:
            User.objects.filter(pk=person.user.pk).delete()
    blobs.collect()
    recheck_members(membership_ids)
