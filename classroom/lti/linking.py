"""Links in the LMS that open one assignment (Deep Linking 2.0)."""

import secrets
from collections.abc import Sequence
from typing import Any

from django.db.models import Q

from classroom.courses.models import Assignment, Course
from classroom.courses.pages import ids_in
from classroom.lti import keys
from classroom.lti.claims import CORE, DEEP_LINKING, SCORE_SCOPE, LinkSettings, Message
from classroom.lti.launches import Visit, launch_url
from classroom.lti.models import Context
from classroom.signon.external_accounts import plain_name


def is_on(setting: bool | str | None) -> bool:
    return setting in (True, "true")


def response_for(visit: Visit, choosing: LinkSettings, assignments: Sequence[Assignment]) -> str:
    claims = {
        "iss": visit.platform.client_id,
        "aud": visit.platform.issuer,
        "nonce": secrets.token_urlsafe(16),
        f"{CORE}message_type": "LtiDeepLinkingResponse",
        f"{CORE}version": "1.3.0",
        f"{CORE}deployment_id": visit.message.deployment_id,
        f"{DEEP_LINKING}content_items": [_item(each, choosing) for each in assignments],
    }
    if choosing.data is not None:
        claims[f"{DEEP_LINKING}data"] = choosing.data
    return keys.sign(claims)


def _item(assignment: Assignment, choosing: LinkSettings) -> dict[str, Any]:
    item: dict[str, Any] = {
        "type": "ltiResourceLink",
        "title": assignment.title,
        "url": launch_url(),
        "custom": {"assignment": str(assignment.pk), "exercise": assignment.version.name},
    }
    points = assignment.version.points
    if assignment.is_graded and points and is_on(choosing.accept_lineitem):
        item["lineItem"] = {"label": assignment.title, "scoreMaximum": points}
    if assignment.due_at:
        item["submission"] = {"endDateTime": assignment.due_at.isoformat()}
    return item


def assignment_named(message: Message, course: Course) -> Assignment | None:
    """A link that the LMS copied from last term has an old id, but the same exercise."""
    custom, offered = message.custom or {}, course.taught_assignments
    ids = ids_in([str(custom.get("assignment"))])
    same = [each for each in offered if each.pk in ids]
    found = same or [each for each in offered if each.version.name == custom.get("exercise")]
    return found[0] if len(found) == 1 else None


def note_services(message: Message, context: Context) -> None:
    """Store what a launch says of the roster's address and of the column for its marks."""
    if context.course.archived:
        return
    context.title = message.context.name
    if message.roster:
        context.roster_url = message.roster.context_memberships_url
    if message.product:
        context.product = plain_name(message.product.product_family_code or "").lower()
    context.save(update_fields=["title", "roster_url", "product"])
    grades, assignment = message.grades, assignment_named(message, context.course)
    if not (message.link and grades and grades.lineitem and SCORE_SCOPE in grades.scope):
        return
    earlier = context.columns.filter(Q(url=grades.lineitem) | Q(link_id=message.link.id))
    earlier.exclude(url=grades.lineitem, assignment=assignment).delete()
    if assignment and assignment.is_graded:
        column = context.columns.get_or_create(url=grades.lineitem, assignment=assignment)[0]
        if column.link_id != message.link.id:
            context.columns.filter(pk=column.pk).update(link_id=message.link.id)
