"""Entering a course by a join link."""

from datetime import timedelta

from allauth.account.models import EmailAddress
from django.conf import settings
from django.core import signing
from django.core.mail import send_mail
from django.utils.translation import gettext as _

from classroom.accounts.models import User
from classroom.accounts.signup import SpentError
from classroom.background.tasks import task
from classroom.courses.actions import announce_access_change, audit
from classroom.courses.models import AccessCode, JoinLink, Membership, Role
from classroom.lib.folding import caseless

PROOF_LIFETIME = timedelta(days=1)


def is_in_domain(address: str, domain: str) -> bool:
    return address.lower().endswith((f"@{domain}", f".{domain}"))


@task("rosters.mail_proof")
def mail_proof(link_id: int, address: str) -> None:
    link = JoinLink.objects.get(pk=link_id)
    proof = signing.dumps(address, salt=f"join {link.token}")
    url = f"{settings.PUBLIC_URL}{link.get_absolute_url()}?proof={proof}"
    subject = _("Join %(course)s") % {"course": " ".join(str(link.course).split())}
    body = _("Follow this link within a day to join the course:")
    send_mail(subject, f"{body}\n\n{url}\n", None, [address])


def proven_address(link: JoinLink, proof: str, user_id: int | None) -> str:
    """An address in the link's domain that the visitor has shown to be theirs, or ""."""
    try:
        return str(signing.loads(proof, salt=f"join {link.token}", max_age=PROOF_LIFETIME))
    except signing.BadSignature:
        verified = EmailAddress.objects.filter(user=user_id or 0, verified=True)
        addresses = verified.values_list("email", flat=True)
        return str(next((each for each in addresses if is_in_domain(each, link.domain)), ""))


def _holder_of(link: JoinLink, address: str) -> Membership | None:
    people = link.course.memberships
    ids = [
        pk for pk, own in people.values_list("pk", "email") if caseless(own) == caseless(address)
    ]
    return people.filter(pk__in=ids).select_for_update().first()


def enrol(link: JoinLink, user: User, *, claimed: str = "", proven: str = "") -> None:
    if link.role != Role.STUDENT:
        _appoint(link, user)
        return
    membership = _holder_of(link, proven) if proven else None
    if membership is None:
        unproven = link.domain and not proven
        defaults = {
            "name": str(user),
            "email": proven,
            "claimed_identity": proven or claimed or str(user),
            "status": Membership.Status.WAITING if unproven else Membership.Status.ACTIVE,
        }
        membership = link.course.memberships.get_or_create(user=user, defaults=defaults)[0]
    elif (
        membership.user_id or membership.is_staff or membership.status == Membership.Status.DROPPED
    ):
        raise SpentError
    else:
        membership.user = user
        membership.save(update_fields=["user"])
        AccessCode.objects.filter(membership=membership).delete()
    if link.section:
        membership.sections.add(link.section)


def _appoint(link: JoinLink, user: User) -> None:
    if not JoinLink.objects.filter(pk=link.pk, revoked=False).update(revoked=True):
        raise SpentError
    changes = {"role": link.role, "status": Membership.Status.ACTIVE}
    membership = link.course.memberships.update_or_create(
        user=user, defaults=changes, create_defaults={**changes, "name": str(user)}
    )[0]
    audit(
        membership,
        _("Joined the staff: %s.") % membership.get_role_display(),
        students=[membership],
    )
    announce_access_change([membership.pk])
