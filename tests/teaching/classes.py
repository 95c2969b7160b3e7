"""A course with staff, two students and a small exercise whose marks are easy to steer."""

import csv
import io
from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from classroom.accounts.models import User
from classroom.authoring.library import save_version
from classroom.courses.actions import create_course, save_assignment
from classroom.courses.models import Assignment, Course, Role
from classroom.labs.driving import submit
from classroom.labs.opening import lab_for
from simcore.lab.inputs import Line

PASSWORD = "correct horse"
DEFINITION = """title: Two jobs
injections: [burst, wall]
reset_counts: true
measures:
  done: "[job.name for job in jobs if job.state == 'COMPLETED']"
checks:
  - name: first
    title: Job one completed
    points: {first}
    require: [{{that: "'one' in done", otherwise: No job named one has completed.}}]
  - name: second
    title: Job two completed
    points: {second}
    require: [{{that: "'two' in done", otherwise: No job named two has completed.}}]
    hints: [First hint, Second hint]
"""


def exercise_files(first=4, second=6):
    """A completed job named `one` earns the first points, and one named `two` the second."""
    return {
        "exercise.yaml": DEFINITION.format(first=first, second=second).encode(),
        "lesson.md": b"Run two jobs.\n",
        "solution.sh": b"sbatch -J one --wrap true\nsbatch -J two --wrap true\n",
        "wrong/one-only.sh": b"sbatch -J one --wrap true\n",
    }


def hand_in_files(code=3):
    """The same, with a text for 4 points, code and a plot for 3, which a person marks."""
    files = exercise_files()
    files["exercise.yaml"] += (
        b"""  - name: why
    title: Explain the speed-up
    points: 4
    hand_in:
      prompt: Why does it level off?
      rubric: [{title: "Names {{ nodes }} nodes", points: 3}, {title: Is clear, points: 1}]
  - {name: code, title: Your program, points: %d, hand_in: {type: code, file: pi.c}}
  - {name: plot, title: Your plot, points: 3, hand_in: {type: plot, file: plot.svg}}
vary: {nodes: 7}
"""
        % code
    )
    return files


def days(count):
    return timezone.now() + timedelta(days=count)


def typed(moment):
    return f"{moment:%Y-%m-%dT%H:%M}"


def upload(text, name="file.csv"):
    return SimpleUploadedFile(name, text if isinstance(text, bytes) else text.encode())


def csv_rows(response):
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))


def signed_in(user):
    client = Client()
    client.force_login(user)
    return client


class Class:
    def __init__(self, teacher="instructor"):
        user = User.objects.create_user(teacher, can_teach=True)
        self.instructor = create_course(Course(title="Clusters"), user)
        self.course = self.instructor.course
        self.link = self.course.join_links.get()
        self.ta = self.add(f"assistant of {teacher}", role=Role.TA)
        self.version = save_version("two-jobs", exercise_files(), self.instructor)
        self.assignment = self.assign()

    def add(self, name, **fields):
        user = User.objects.create_user(name, password=PASSWORD, name=name)
        return self.course.memberships.create(user=user, name=name, **fields)

    def assign(self, title="Two jobs", **fields):
        return save_assignment(
            Assignment(course=self.course, version=self.version, title=title, **fields)
        )

    def change(self, **fields):
        for name, value in fields.items():
            setattr(self.assignment, name, value)
        save_assignment(self.assignment)

    def type(self, student, *actions, at=None):
        actions = [Line(each) if isinstance(each, str) else each for each in actions]
        return submit(lab_for(student, self.assignment), *actions, at=at)

    def run(self, student, *jobs, at=None):
        for job in jobs:
            self.type(student, f"sbatch -J {job} --wrap true", "sleep 60", at=at)

    def points(self, student):
        return student.standings.get(assignment=self.assignment).points

    def url(self, name, /, *objects):
        return reverse(name, args=[self.course.pk, *(getattr(o, "pk", o) for o in objects)])

    def get(self, name, /, *objects, by=None, **query):
        return signed_in((by or self.instructor).user).get(self.url(name, *objects), query)

    def post(self, name, /, *objects, by=None, query=None, follow=False, **data):
        client = signed_in((by or self.instructor).user)
        return client.post(self.url(name, *objects), data, follow=follow, query_params=query)

    def import_roster(self, text):
        preview = self.post("import_roster", file=upload(text))
        self.post("confirm_import", roster=preview.context["signed"])
        return preview
