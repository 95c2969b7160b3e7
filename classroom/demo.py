"""The class that `batchlab serve --demo` starts with."""

from django.conf import settings
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from classroom.accounts.demo_links import demo_link
from classroom.accounts.models import DEMO_PREFIX, SshKey, User
from classroom.background.tasks import in_background, task
from classroom.courses.actions import create_course, save_assignment
from classroom.courses.models import Assignment, Course, Membership
from classroom.gateway.addresses import ssh_command, stored_key
from classroom.labs.driving import submit
from classroom.labs.opening import lab_for
from classroom.lib.files import writing_privately
from classroom.paths.definition import shipped_paths
from classroom.paths.following import follow
from simcore.exercises.proving import attempt_script
from simcore.lab.inputs import Line, SkipToJobEvent

PATH, SCHEDULING = "workshop", "choose-the-size"
INSTRUCTOR, STUDENT = f"{DEMO_PREFIX}instructor", f"{DEMO_PREFIX}student"

# Where the demo student's classmates are, and what they typed. SKIP moves to their next job event.
SKIP, SOLVE = "skip", "solve"
CLASSMATES = [
    (SCHEDULING, ["sinfo", "sbatch -N 2 -t 14:00:00 batch.slurm", SKIP, SKIP]),
    (SCHEDULING, ["squeue", SOLVE, SKIP, SKIP]),
    (SCHEDULING, ["sbatch -N 4 -t 7:00 batch.slurm", SKIP, SKIP]),
    ("time-limits", ["sbatch -p short batch.slurm", "sbatch -t 7:00 batch.slurm", SKIP, SKIP]),
    ("first-batch-job", ["sbatch job.sh"]),
    ("meet-the-cluster", ["sinfo", "srun hostname"]),
    ("the-shell", ["ls", "cd survey"]),
    ("the-shell", []),
]


def seed_demo() -> dict[str, str]:
    """The sign-in links' paths. The class is made once, and found again at later starts."""
    if not User.objects.filter(username=INSTRUCTOR).exists():
        _create_class()
    instructor, student = (User.objects.get(username=name) for name in (INSTRUCTOR, STUDENT))
    course = instructor.memberships.earliest("pk").course
    assignments = course.graded_assignments

    def lab_link(assignment: Assignment) -> str:
        return demo_link(student, reverse("lab", args=[course.pk, assignment.pk]))

    return {
        "student": lab_link(assignments[0]),
        "scheduling": lab_link(assignments.filter(version__name=SCHEDULING)[0]),
        "instructor": demo_link(instructor, course.get_absolute_url()),
    }


def demo_ssh_command() -> str:
    """Return an ssh command that reaches the lab which the student's link opens."""
    student = User.objects.get(username=STUDENT)
    member = student.memberships.earliest("pk")
    lab = lab_for(member, member.course.graded_assignments[0])
    key, path = stored_key("demo-ssh-secret"), str(settings.DATA_DIR / "demo-ssh-key")
    with writing_privately(path) as file:
        file.write(key.export_private_key())
    SshKey.objects.get_or_create(
        user=student, fingerprint=key.get_fingerprint(), defaults={"comment": "demo"}
    )
    return ssh_command(lab, "-i", path)


@transaction.atomic
def _create_class() -> None:
    instructor = User.objects.create_user(INSTRUCTOR, name="Instructor", can_teach=True)
    teacher = create_course(Course(title="Cluster Computing", term="Demo"), instructor)
    course, start = teacher.course, timezone.now().replace(minute=0, second=0, microsecond=0)
    # Without spare variants, so that the demo starts light.
    added = follow(shipped_paths()[PATH], teacher, start, draw_ahead=False).added
    assignments = {each.version.name: each for each in added}
    assignments[SCHEDULING].leaderboard = True
    save_assignment(assignments[SCHEDULING])

    sections = [course.sections.create(name=name) for name in ("Monday lab", "Thursday lab")]
    student = User.objects.create_user(STUDENT, name="Student 1")
    for number, (exercise, lines) in enumerate([("", []), *CLASSMATES], 1):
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
            in_background(work_as_classmate, member.pk, assignments[exercise].pk, lines)


@task("demo.work_as_classmate")
def work_as_classmate(member_id: int, assignment_id: int, lines: list[str]) -> None:
    lab = lab_for(Membership.objects.get(pk=member_id), Assignment.objects.get(pk=assignment_id))
    attempt = lab.current_attempt()
    solution = attempt_script(attempt.version.load(), attempt.variant).strip()
    lines = [solution if line == SOLVE else line for line in lines]
    if lab.last_input_at is None:
        submit(lab, *(SkipToJobEvent() if line == SKIP else Line(line) for line in lines))
