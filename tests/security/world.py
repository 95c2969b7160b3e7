"""Two courses with one of everything, all named in markup, and a person of each kind."""

import json
import re
from dataclasses import dataclass
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from django.urls import get_resolver
from django.utils.regex_helper import normalize

from classroom.accounts.invitations import invite
from classroom.accounts.models import Invitation, User
from classroom.api.models import Token
from classroom.authoring.library import save_version
from classroom.courses.models import Course
from classroom.grading.adjustments import override
from classroom.lti.models import Platform
from classroom.passing.models import Certificate
from classroom.rosters.codes import issue_codes
from classroom.similarity.models import Comparison
from tests.teaching.classes import PASSWORD, Class, hand_in_files

MARKUP = "=1+1\"'><img src=x>"
TRACE = b"; MaxNodes: 2\n1 0 0 60 1 -1 -1 1 60 -1 1 1 1 1 1 1 -1 -1\n"
WRITE = r'(INSERT|UPDATE|DELETE)(?!.*("django_session"|"api_token" SET "last_used))'
BODIES = {
    r"roster/\d+/$": {"status": "dropped"},
    r"grades/\d+/$": {"points": 2, "comment": "Seen"},
    r"injections/$": {"injection": {"kind": "wall", "message": "Hello"}},
}


@dataclass(frozen=True)
class Route:
    name: str
    template: str
    view: object

    @property
    def arguments(self):
        return re.findall(r"%\((\w+)\)s", self.template)

    @property
    def methods(self):
        is_api = self.name.startswith("api/v1/")
        return ["GET", "POST", *["PUT", "PATCH", "DELETE"] * is_api]


def routes(patterns=None, pattern="", template="/", app=None):
    """Every route of the site. Those of Django's admin are all called `admin`."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        here = pattern + str(each.pattern)
        filled = template + normalize(each.pattern.regex.pattern)[0][0]
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, here, filled, app or each.app_name)
        else:
            yield Route(app or each.name or here, filled, each.callback)


def _body_for(url):
    """What the API would take there, so that only the rules can refuse it."""
    body = next((body for end, body in BODIES.items() if re.search(end, url)), {})
    return (json.dumps(body), "application/json") if url.startswith("/api/v1/") else ()


def _furnish(school, platform):
    """Give the course one of everything that has an address, and return those addresses' ids."""
    course, assignment = school.course, school.assignment
    Course.objects.filter(pk=course.pk).update(title=MARKUP, term=MARKUP)
    version = save_version("report", hand_in_files(), school.instructor)
    unit = course.units.create(position=0, title=MARKUP, summary=MARKUP, notes=MARKUP)
    school.change(title=MARKUP, leaderboard=True, version=version, unit=unit)
    details = dict.fromkeys(["email", "login", "student_id", "claimed_identity"], MARKUP)
    school.student = student = school.add(f"{MARKUP} {course.pk}", **details)
    student.sections.add(course.sections.create(name=MARKUP))
    name = MARKUP.replace("'", "")
    school.type(student, f"sbatch -J '{name}' --wrap true", "sleep 60", f"'{name}'")
    school.post("ask_for_help", assignment, by=student, note=MARKUP)
    school.post("hand_in", assignment, by=student, **{"work-why": MARKUP})
    school.post("inject", assignment, query={"kind": "wall"}, message=MARKUP, to="everyone")
    override(assignment, student, 1, MARKUP, school.instructor)
    school.post("passing_rule", title=MARKUP, mark=1, assignments=assignment.pk, policy=MARKUP)
    Certificate.objects.create(membership=student, title=MARKUP, needs=[MARKUP])
    school.post(
        "material", url="example.org/", kind="file", file=SimpleUploadedFile("<img src=x>", b"a")
    )
    trace = SimpleUploadedFile("<img src=x>.swf", TRACE)
    school.post("studies", trace=trace, nodes=2, policies=["fcfs"])
    context = course.lms_contexts.create(
        platform=platform, lms_id=course.pk, title=MARKUP, roster_error=MARKUP
    )
    token = Token(user=school.ta.user, course=course, name=MARKUP)
    token.issue(timedelta(days=1))
    lab = student.labs.get()
    comparison = Comparison.objects.create(assignment=assignment, finished_at=lab.created_at)
    pair = comparison.pairs.create(first=lab, second=lab, kind="commands", percent=99, runs=30)
    return {
        "pair_id": pair.pk,
        "course_id": course.pk,
        "assignment_id": assignment.pk,
        "student_id": student.pk,
        "person_id": student.pk,
        "lab_id": lab.pk,
        "attempt_id": lab.current_attempt().pk,
        "version_id": school.version.pk,
        "source": school.version.pk,
        "regrade_id": assignment.regrades.create(version=school.version, state="ready").pk,
        "hand_in_id": student.standings.get().hand_ins.get().pk,
        "unit_id": unit.pk,
        "link_id": school.link.pk,
        "material_id": course.material.get().pk,
        "study_id": course.studies.get().pk,
        "context_id": context.pk,
        "token_id": token.pk,
        "key_id": 1,
        "injection_id": assignment.injections.get().pk,
    }


class World:
    def __init__(self):
        platform = Platform.objects.create(name=MARKUP, issuer=MARKUP)
        self.school, other = school, _ = Class(), Class("other instructor")
        self.ids, self.other_ids = _furnish(school, platform), _furnish(other, platform)
        (code,) = issue_codes([school.course.memberships.create(name=MARKUP)], school.instructor)
        administrator = User.objects.create_superuser("administrator")
        invitation = invite("instructor", note=MARKUP, by=administrator).split("/")[2]
        self._tokens = {"join": school.link.token, "invitation": invitation}
        self._tokens["certificate"] = school.student.certificate.token
        self._site_ids = {
            "typed": code.code,
            "platform_id": platform.pk,
            "invitation_id": Invitation.objects.get().pk,
            "provider_id": "campus",
            "app_label": "accounts",
        }
        self.people = {
            "visitor": None,
            "outsider": User.objects.create_user("outsider"),
            "student": school.student.user,
            "classmate": school.add("classmate").user,
            "waiting student": school.add("waiting", status="waiting").user,
            "dropped assistant": school.add("dropped", role="ta", status="dropped").user,
            "assistant": school.ta.user,
            "instructor": school.instructor.user,
            "other instructor": other.instructor.user,
            "administrator": administrator,
        }
        for member in school.course.memberships.filter(status="active").exclude(user=None):
            school.type(member)
        self._credentials = {who: self._admit(who, other) for who in self.people}

    def _admit(self, who, other):
        """A session, and a token such as they would have kept from a time as staff."""
        if not (user := self.people[who]):
            return {}
        user.set_password(PASSWORD)
        User.objects.bulk_update([user], ["password"])  # `save` would end their tokens.
        client = Client()
        client.force_login(user)
        course = (other if who == "other instructor" else self.school).course
        secret = Token(user=user, course=course, writes=True).issue(timedelta(days=1))
        cookie = f"sessionid={client.session.session_key}"
        return {"Cookie": cookie, "Authorization": f"Bearer {secret}"}

    def url(self, route, **ids):
        known = {**self._site_ids, "token": self._tokens.get(route.name, "1"), **self.ids, **ids}
        return route.template % {name: known.get(name, 1) for name in route.arguments}

    def request(self, who, method, url, client=Client()):  # noqa: B008
        """Undone afterwards. `response.wrote` has its writes, other than records of a visit."""
        client.cookies.clear()
        wrote = []

        def watch(execute, sql, parameters, many, context):
            result = execute(sql, parameters, many, context)
            if re.match(WRITE, sql) and (context["cursor"].rowcount or "RETURNING" in sql):
                wrote.append(sql)
            return result

        with transaction.atomic(), connection.execute_wrapper(watch):
            response = client.generic(method, url, *_body_for(url), headers=self._credentials[who])
            transaction.set_rollback(True)
        response.wrote = wrote
        return response
