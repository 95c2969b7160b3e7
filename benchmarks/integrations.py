"""Time the API, a roster sync and grade return for a large class.

    python -m benchmarks.integrations [--students 1000]

Every student has a mark for each of 18 assignments. The LMS is the tests' own, on loopback, and
the API goes through Django's test client, with all middleware. It uses a temporary SQLite file,
or the empty database in DATABASE_URL. CPU time is that of our own thread, without the LMS's.
"""

import argparse
import os
import tempfile
import time
from datetime import timedelta
from types import SimpleNamespace

import jwt

from classroom.lib.environment import set_up_django

ASSIGNMENTS = 18


def timed(name, work):
    began, cpu = time.perf_counter(), time.thread_time()
    result = work()
    print(f"{name}: {time.perf_counter() - began:.2f} s, CPU {time.thread_time() - cpu:.2f} s")
    return result


def measure(students):
    from django.test import Client

    from classroom.api.models import Token
    from classroom.grading.models import Standing
    from classroom.lti import keys
    from classroom.lti.grades import return_grades
    from classroom.lti.models import Platform
    from classroom.lti.roster import sync_roster
    from tests.integrations.lms import Lms
    from tests.seed import assign, make_course

    course, instructor, _ = make_course(0)
    assignments = [assign(course, "choose-the-size") for _ in range(ASSIGNMENTS)]
    with Lms(tool=None) as lms:
        key = jwt.PyJWK(keys.public_keys()["keys"][0])
        lms.tool_keys = SimpleNamespace(get_signing_key_from_jwt=lambda token: key)
        lms.page_size = 50
        for number in range(students):
            lms.enrol(f"Student {number}", email=f"student{number}@example.edu")
        platform = Platform.objects.create(**lms.registration)
        context = course.lms_contexts.create(platform=platform, roster_url=f"{lms.url}/members")
        timed("First roster sync", lambda: sync_roster(context.pk))
        timed("Later roster sync", lambda: sync_roster(context.pk))
        Standing.objects.bulk_create(
            Standing(membership=student, assignment=assignment, earned=1)
            for student in course.students
            for assignment in assignments
        )
        context.columns.create(assignment=assignments[0], url=f"{lms.url}/items/7?type=1")
        timed("Sending one column", lambda: list(iter(lambda: return_grades(context.pk), False)))
        timed("Finding it unchanged", lambda: return_grades(context.pk))
        assert len(lms.scores) == students

    secret = Token(user=instructor.user, course=course).issue(timedelta(days=1))
    api = Client(headers={"Authorization": f"Bearer {secret}", "Host": "localhost"})
    api.get("/api/v1/courses/")
    for name, rows in (("roster", students + 1), ("grades", students * ASSIGNMENTS)):
        url = f"/api/v1/courses/{course.pk}/{name}/"
        assert len(timed(f"API: all {name}", lambda url=url: api.get(url)).json()) == rows


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--students", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BATCHLAB_DATA"] = folder
        set_up_django()
        from classroom.ops.upgrading import prepare_database

        prepare_database()
        measure(options.students)


if __name__ == "__main__":
    main()
