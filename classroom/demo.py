"""The class that `batchlab serve --demo` starts with."""

from datetime import timedelta

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from classroom.accounts.demo_links import demo_link
from classroom.accounts.models import DEMO_PREFIX, User
from classroom.authoring.library import builtin_version, builtins
from classroom.background.tasks import in_background, task
from classroom.courses.actions import create_course, save_assignment
from classroom.courses.models import Assignment, Course, Membership
from classroom.labs.driving import submit
from classroom.labs.opening import lab_for
from simcore.exercises.proving import attempt_script
from simcore.lab.inputs import Line, SkipToJobEvent

EXERCISE = "choose-the-size"
INSTRUCTOR, STUDENT = f"{DEMO_PREFIX}instructor", f"{DEMO_PREFIX}student"

# What the demo student's classmates have typed. SKIP moves to their next job event.
SKIP, SOLVE = "skip", "solve"
CLASSMATES = [
    ["sinfo", "sbatch -N 2 -t 14:00:00 batch.slurm", SKIP, SKIP],
    ["squeue", SOLVE, SKIP, SKIP],
    ["sbatch -N 4 -t 7:00 batch.slurm", SKIP, SKIP],
    ["sbatch -N 8 -t 6:00:00 batch.slurm", SKIP, SKIP],
    ["sbatch -p short batch.slurm", "sbatch -N 6 -t 8:00 batch.slurm", SKIP, SKIP],
    ["cat README", SOLVE, SKIP, SKIP],
    ["cat README", "squeue --start"],
    [],
]


def seed_demo() -> dict[str, str]:
    """The sign-in links' paths. The class is made once, and found again at later starts."""
    if not User.objects.filter(username=INSTRUCTOR).exists():
        _create_class()
    instructor, student = (User.objects.get(username=name) for name in (INSTRUCTOR, STUDENT))
    course = instructor.memberships.earliest("pk").course
    assignment = course.graded_assignments.earliest("pk")
    return {
        "student": demo_link(student, reverse("lab", args=[course.pk, assignment.pk])),
        "instructor": demo_link(instructor, course.get_absolute_url()),
    }


@transaction.atomic
def _create_class() -> None:
    instructor = User.objects.create_user(INSTRUCTOR, name="Instructor", can_teach=True)
    course = create_course(Course(title="Cluster Computing", term="Demo"), instructor).course
    tonight = timezone.now().replace(hour=23, minute=59, second=0, microsecond=0)
    others = [name for name in builtins() if name != EXERCISE][:3]
    assignments = [
        Assignment(course=course, version=version, title=version.title, late_penalty=10)
        for version in map(builtin_version, [EXERCISE, *others])
    ]
    for week, assignment in enumerate(assignments, 1):
        assignment.due_at = tonight + timedelta(weeks=week)
        assignment.leaderboard = bool(assignment.version.load().leaderboard)
        assignment.save()
    # Only the first has spare variants drawn at once, so that the demo starts light.
    first = save_assignment(assignments[0])

    sections = [course.sections.create(name=name) for name in ("Monday lab", "Thursday lab")]
    student = User.objects.create_user(STUDENT, name="Student 1")
    for number, lines in enumerate([[], *CLASSMATES], 1):
        user = student
        if number > 1:
            user = User.objects.create_user(f"{STUDENT}{number}", name=f"Student {number}")
        member = course.memberships.create(
            user=user,
            name=user.name,
            login="student" if number == 1 else f"student{number}",
            email=f"student{number}@example.edu",
            student_id=f"{number:07}",
            on_roster=True,
        )
        member.sections.add(sections[number % 2])
        if lines:
            in_background(work_as_classmate, member.pk, first.pk, lines)


@task("demo.work_as_classmate")
def work_as_classmate(member_id: int, assignment_id: int, lines: list[str]) -> None:
    lab = lab_for(Membership.objects.get(pk=member_id), Assignment.objects.get(pk=assignment_id))
    attempt = lab.current_attempt()
    solution = attempt_script(attempt.version.load(), attempt.variant).strip()
    lines = [solution if line == SOLVE else line for line in lines]
    if lab.last_input_at is None:
        submit(lab, *(SkipToJobEvent() if line == SKIP else Line(line) for line in lines))
