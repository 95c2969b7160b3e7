import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from classroom.authoring.library import save_version
from classroom.labs.models import Delivery, JobRecord, Lab
from classroom.labs.protocol import Reset
from classroom.live.kinds import KINDS
from tests.teaching.classes import days, exercise_files, signed_in


def board(school):
    return school.get("live_assignment", school.assignment, by=school.ta).context


def test_those_who_need_staff_come_first(school):
    absent, fine, stuck, asking = (school.add(f"Student {n}") for n in range(1, 5))
    school.run(fine, "one")
    school.type(stuck, *["sbatch -p nope --wrap true"] * 3)
    school.type(asking, "sbatch -p nope --wrap true")
    school.post("ask_for_help", school.assignment, by=asking, wanted="1", note="Why?")
    Lab.objects.update(online_until=days(1))
    seen = board(school)
    assert [seat.student for seat in seen["page"]] == [asking.pk, stuck.pk, fine.pk, absent.pk]
    assert [seat.passed for seat in seen["page"]] == [[], [], ["first"], []]
    assert seen["totals"] == {"students": 4, "online": 3, "complete": 0, "stuck": 1, "help": 1}
    assert [(m["kind"], m["students"]) for m in seen["board"].mistakes] == [("rejected", 2)]
    school.post("helped", school.assignment, student=asking.pk)
    assert board(school)["totals"]["help"] == 0


def test_earning_points_ends_being_stuck(school):
    student = school.add("Student 1")
    school.type(student, *["sbatch -p nope --wrap true"] * 3)
    Lab.objects.update(online_until=days(1))
    assert board(school)["totals"]["stuck"] == 1
    school.run(student, "one")
    assert board(school)["totals"]["stuck"] == 0


def test_an_injection_goes_to_a_student_a_section_or_everyone(school):
    one, two, three = (school.add(f"Student {n}") for n in range(1, 4))
    section = school.course.sections.create(name="Monday")
    section.members.add(one, two)
    query = {"student": three.pk, "kind": "wall"}
    school.post("inject", school.assignment, query=query, message="Hi", to="student", at_minutes=5)
    for to in (section.pk, "everyone"):
        school.post("live_assignment", school.assignment, preset="burst", to=to)
    sent = school.assignment.injections.order_by("pk")
    assert [{d.membership for d in s.deliveries.all()} for s in sent] == [
        {three},
        {one, two},
        {one, two, three},
    ]
    assert [each.at for each in sent] == [300_000, None, None]


def test_delivery_shows_as_students_come_back(school):
    one, _ = school.add("Student 1"), school.add("Student 2")
    school.post("live_assignment", school.assignment, preset="burst", to="everyone")
    school.type(one, "true")
    assert "1 of 2 delivered" in school.get("live_assignment", school.assignment).text


def test_an_injection_comes_again_after_a_reset_until_it_is_withdrawn(school):
    student = school.add("Student 1")
    school.type(student, "sleep 3d")
    school.post("live_assignment", school.assignment, preset="burst", to="everyone")
    school.type(student, "true")
    count_jobs = "sbatch -J $(squeue -h | wc -l) --wrap true"
    school.type(student, Reset(), count_jobs)
    sent = school.assignment.injections.get()
    school.post("withdraw_injection", school.assignment, injection=sent.pk)
    school.type(student, Reset(), count_jobs)
    assert list(JobRecord.objects.order_by("attempt").values_list("name", flat=True)) == ["10", "0"]


def test_a_kind_that_the_exercise_forbids_is_not_sent(school):
    school.add("Student 1")
    school.post("live_assignment", school.assignment, preset="failure", to="everyone")
    page = school.post("inject", school.assignment, query={"kind": "node_failure"}, to="everyone")
    assert (page.status_code, Delivery.objects.count()) == (404, 0)


def send_form(school, assignment, kind, **changes):
    form = school.get("inject", assignment, kind=kind).context["form"]
    fields = {f.name: "" if f.initial is None else f.initial for f in form}
    fields |= {"to": "everyone", "message": "Hello", **changes}
    return school.post("inject", assignment, query={"kind": kind}, **fields)


@pytest.fixture
def anything_goes(school):
    files = exercise_files()
    files["exercise.yaml"] = files["exercise.yaml"].replace(
        b"burst, wall", ", ".join(KINDS).encode()
    )
    school.version = save_version("anything-goes", files, school.instructor)
    return school.assign()


def test_every_kind_of_injection_has_a_form_that_can_be_sent_as_it_comes(school, anything_goes):
    assert len(KINDS) == 14
    for kind in KINDS:
        changes = {"nodes": "node01"} if kind == "drain" else {}
        page = send_form(school, anything_goes, kind, **changes)
        assert page.status_code == 302, (kind, page.context["form"].errors)
    assert [each.spec["kind"] for each in anything_goes.injections.order_by("pk")] == list(KINDS)
    assert anything_goes.injections.get(spec__kind="outcome").injection.outcome != "normal"


@pytest.mark.parametrize(
    ("kind", "typed", "cause"),
    [
        ("burst", {"jobs": 501}, "less than or equal to 500"),
        ("node_failure", {"nodes": "nosuch[1-"}, "The nodes are "),
        ("burst", {"partition": "nosuch"}, "and the partitions "),
        ("prolog", {"takes": "2:30"}, "could be hours or minutes"),
    ],
)
def test_an_injection_that_would_do_nothing_is_refused(school, anything_goes, kind, typed, cause):
    assert cause in send_form(school, anything_goes, kind, **typed).text
    assert not anything_goes.injections.exists()


def test_staff_pages_make_as_many_queries_for_a_large_class_as_for_a_small_one(school):
    section = school.course.sections.create(name="Monday")
    client = signed_in(school.instructor.user)
    first = school.assignment
    urls = [
        school.url(name) for name in ("course", "gradebook", "grades_csv", "jobs_csv", "people")
    ]
    urls += [school.url(name, first) for name in ("assignment", "live_assignment")]
    urls += [school.url("audit_trail"), school.url("live"), "/"]

    def queries_after_adding(numbers):
        for number in numbers:
            student = school.add(f"Student {number}")
            student.sections.add(section)
            school.run(student, "one")
            school.post("student_work", first, student, points=1, comment="Why not")
            school.post("live_assignment", first, preset="burst", to="everyone")
            school.assign(f"Assignment {number}")
        counts = {}
        for url in urls:
            client.get(url)
            with CaptureQueriesContext(connection) as captured:
                assert client.get(url).status_code == 200
            counts[url] = len(captured)
        return counts

    assert queries_after_adding([1]) == queries_after_adding(range(2, 6))


def test_a_hand_that_is_up_in_another_assignment_is_counted_and_can_be_answered(school):
    student, other = school.add("Student 1"), school.assign("Other")
    school.type(student, "true")
    school.post("ask_for_help", school.assignment, by=student, wanted="1")
    page = school.get("live_assignment", other)
    assert (page.context["totals"]["help"], "in Two jobs" in page.text) == (1, True)
    school.post("helped", other, student=student.pk)
    assert board(school)["totals"]["help"] == 0


@pytest.mark.parametrize(("minutes_back", "stuck"), [(15, 1), (1, 0)])
def test_stuck_counts_from_when_a_student_came_back(school, minutes_back, stuck):
    student = school.add("Student 1")
    school.run(student, "one", at=days(-1))
    school.type(student, "true", at=days(-minutes_back / 24 / 60))
    student.standings.update(improved_at=days(-1))
    Lab.objects.update(online_until=days(1))
    assert board(school)["totals"]["stuck"] == stuck


def test_to_follows_the_filter_and_then_what_was_last_sent(school):
    section = school.course.sections.create(name="Monday")
    section.members.add(school.add("Student 1"))
    for name in ("live_assignment", "inject"):
        form = school.get(name, school.assignment, section=section.pk).context["form"]
        assert form["to"].value() == str(section.pk)
    sent = school.post("live_assignment", school.assignment, preset="burst", to=section.pk)
    form = signed_in(school.ta.user).get(sent.url).context["form"]
    assert form["to"].value() == str(section.pk)


def test_every_injection_is_listed_with_its_recipients(school):
    students = [school.add(f"Student {n}") for n in range(1, 4)]
    section = school.course.sections.create(name="Monday")
    section.members.add(*students[:2])
    query = {"student": students[2].pk, "kind": "wall"}
    school.post("inject", school.assignment, query=query, message="Hi", to="student")
    for to in (section.pk, *["everyone"] * 6):
        school.post("live_assignment", school.assignment, preset="burst", to=to)
    page = school.get("live_assignment", school.assignment).text
    shown = [page.count(text) for text in ("To Student 3,", "To Monday,", "To everyone,")]
    assert (shown, page.count('form="withdraw"')) == ([1, 1, 6], 8)


def test_an_injection_to_an_empty_section_is_refused(school):
    section = school.course.sections.create(name="Monday")
    page = school.post("live_assignment", school.assignment, preset="burst", to=section.pk)
    assert ("no students" in page.text, school.assignment.injections.count()) == (True, 0)


def test_the_whole_course_shows_each_student_where_they_are_working(school):
    ada, bo, first = school.add("Ada"), school.add("Bo"), school.assignment
    school.add("Cy")
    school.run(ada, "one", "two")
    school.run(bo, "one")
    school.assignment = second = school.assign("Second")
    school.run(ada, "two")
    school.run(bo, "two")
    # Bo has gone back to the first, and has not typed there yet.
    for student, assignment in ((ada, second), (bo, first)):
        student.labs.filter(assignment=assignment).update(online_until=days(1))
    school.post("ask_for_help", first, by=bo, wanted="1")

    page = school.get("live").context
    seats = [(seat.name, seat.assignment, seat.passed) for seat in page["page"]]
    assert seats == [("Bo", first, ["first"]), ("Ada", second, ["second"]), ("Cy", None, [])]
    assert page["spread"][:2] == [(first, 1, 1), (second, 1, 0)]

    school.post("live", message="Coffee")
    assert [each.injections.get().deliveries.get().membership for each in (first, second)] == [
        bo,
        ada,
    ]
    school.post("helped_in_course", student=bo.pk)
    assert school.get("live").context["totals"]["help"] == 0
