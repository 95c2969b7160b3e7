"""What an LMS says, in the words of LTI 1.3 and its three services."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeAlias

from msgspec import Meta, Struct, field

from classroom.courses.models import Role
from classroom.lti.models import MAX_URL_LENGTH
from classroom.signon.external_accounts import plain_name

CORE = "https://purl.imsglobal.org/spec/lti/claim/"
DEEP_LINKING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
GRADES = "https://purl.imsglobal.org/spec/lti-ags/"
ROSTER = "https://purl.imsglobal.org/spec/lti-nrps/"
SCORE_SCOPE = f"{GRADES}scope/score"
ROSTER_SCOPE = f"{ROSTER}scope/contextmembership.readonly"
COURSE_ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
ASSISTANT_ROLES = ("instructor#teachingassistant", "instructor#grader", "teachingassistant")

Id: TypeAlias = Annotated[str, Meta(max_length=255, pattern=r"^[^\x00]+$")]
Url: TypeAlias = Annotated[str, Meta(max_length=MAX_URL_LENGTH, pattern=r"^[^\x00-\x20]*$")]


def role_among(roles: Iterable[str]) -> str:
    """Our role, or "". Only roles in the course count, not those in the institution."""
    # Canvas has spelled some of these in lower case.
    names = {role.lower().removeprefix(COURSE_ROLE).lstrip("#/") for role in roles}
    # An assistant is sent as an instructor too.
    if any(name.startswith(ASSISTANT_ROLES) for name in names):
        return Role.TA
    principal = {name.partition("#")[0] for name in names}
    if "instructor" in principal:
        return Role.INSTRUCTOR
    return Role.STUDENT if "learner" in principal else ""


class Named(Struct, kw_only=True):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    @property
    def full_name(self) -> str:
        return plain_name(self.name or f"{self.given_name or ''} {self.family_name or ''}")

    @property
    def address(self) -> str:
        """The address is only shown to staff, since LTI never says that it was verified."""
        return plain_name(self.email or "")


class LmsCourse(Struct):
    id: Id
    title: str | None = None
    label: str | None = None

    @property
    def name(self) -> str:
        return plain_name(self.title or self.label or self.id)


class Product(Struct):
    product_family_code: str | None = None


class ResourceLink(Struct):
    id: Id


class GradeService(Struct):
    scope: list[str] = []
    lineitem: Url | None = None


class RosterService(Struct):
    context_memberships_url: Url


class LinkSettings(Struct):
    deep_link_return_url: Url
    accept_types: list[str]
    # Some platforms send these as text.
    accept_multiple: bool | str | None = False
    accept_lineitem: bool | str | None = True
    data: Any = None


class Message(Named, kw_only=True):
    sub: Id
    kind: Literal["LtiResourceLinkRequest", "LtiDeepLinkingRequest"] = field(
        name=f"{CORE}message_type"
    )
    version: Literal["1.3.0"] = field(name=f"{CORE}version")
    deployment_id: Id = field(name=f"{CORE}deployment_id")
    roles: list[str] = field(name=f"{CORE}roles")
    context: LmsCourse = field(name=f"{CORE}context")
    product: Product | None = field(name=f"{CORE}tool_platform", default=None)
    link: ResourceLink | None = field(name=f"{CORE}resource_link", default=None)
    custom: dict[str, Any] | None = field(name=f"{CORE}custom", default=None)
    grades: GradeService | None = field(name=f"{GRADES}claim/endpoint", default=None)
    roster: RosterService | None = field(name=f"{ROSTER}claim/namesroleservice", default=None)
    choosing: LinkSettings | None = field(name=f"{DEEP_LINKING}deep_linking_settings", default=None)

    def __post_init__(self) -> None:
        if self.kind == "LtiResourceLinkRequest":
            self.choosing = None
            if self.link is None:
                raise ValueError("the resource link is missing")
        elif self.choosing is None:
            raise ValueError("the deep linking settings are missing")
        else:
            self.link = None

    @property
    def role(self) -> str:
        return role_among(self.roles)


class RosterEntry(Named, kw_only=True):
    user_id: Id
    roles: list[str]
    status: str | None = None
    lis_person_sourcedid: str | None = None

    @property
    def role(self) -> str:
        return role_among(self.roles) if self.status in (None, "Active") else ""

    @property
    def student_id(self) -> str:
        return plain_name(self.lis_person_sourcedid or "")[:100]


class RosterPage(Struct):
    members: list[RosterEntry]
