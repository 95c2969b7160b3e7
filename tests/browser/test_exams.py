"""From an exam's access code, through marking by keyboard, to a certificate."""

import re

from playwright.sync_api import expect

from tests.browser.pages import LabPage
from tests.browser.test_accessibility import violations
from tests.browser.test_staff_pages import CLICK_THRICE, PHONE
from tests.teaching.classes import hand_in_files

SEED = f"""
def seed_exam():
    course, instructor, students = make_course(2)
    assign(course)
    version = ExerciseVersion.objects.store("report", {hand_in_files()!r})
    exam = course.assignments.create(
        version=version, title="Final exam", time_limit=30, access_code="Blue Owl", attempt_limit=2
    )
    return exam.get_absolute_url(), [cookie_of(each.user) for each in (instructor, *students)]
"""
WORK = (
    "echo 'int main() { return 0; }' > pi.c; "
    """echo '<svg xmlns="http://www.w3.org/2000/svg"><circle r="90"/></svg>' > plot.svg; """
    "for name in one two; do sbatch -Q -J $name --wrap true; done"
)


def look(page, name):
    """At a phone's width, nothing is cut off and axe finds nothing."""
    size = page.viewport_size
    page.set_viewport_size(PHONE)
    assert violations(page, name) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], name
    page.set_viewport_size(size)


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()


def press_thrice(page, name):
    with page.expect_event("load"):
        page.get_by_role("button", name=name, exact=True).evaluate(CLICK_THRICE)


def start_and_work(page):
    page.get_by_label("Access code").fill("blueowl")
    press_thrice(page, "Start")
    lab = LabPage(page)
    lab.button("Close the tour").click()
    lab.run(WORK)
    lab.enter("sleep 60")
    expect(page.locator("#points")).to_contain_text("10 of 20")


def test_from_an_access_code_to_a_certificate(demo, visitor):
    path, cookies = demo.evaluate("seed_exam()", SEED)
    exam, course = demo.url + path, demo.url + path.partition("assignments")[0]

    def as_person(cookie, url):
        session = {"name": "sessionid", "value": cookie.partition("=")[2], "url": demo.url}
        page = visitor("about:blank")
        page.context.add_cookies([session])
        page.goto(url)
        return page

    staff = as_person(cookies[0], course + "grades/")
    press(staff, "Certificates", "link")
    press(staff, "Set a rule", "link")
    staff.get_by_label("Final exam").check()
    staff.get_by_label("Policy to accept").fill("## Rules of use\n\n- Keep your **keys** secret.")
    press_thrice(staff, "Save")

    student = as_person(cookies[1], course + "passing/")
    press(student, "Start", "link")
    look(student, "start")
    start_and_work(student)
    expect(student.locator("#countdown")).to_contain_text(re.compile(r"\d\d:\d\d left"))
    look(student, "exam")
    with student.context.expect_page() as opened:
        press(student, "Hand in", "link")
    form = opened.value
    form.get_by_label("Your text").fill("The serial part\nstays the same.")
    press_thrice(form, "Hand in")
    expect(form.get_by_text("Waiting to be marked")).to_have_count(3)
    start_and_work(as_person(cookies[2], exam + "start/"))

    staff.goto(course + "grades/")
    press(staff, "3 hand-ins to mark", "link")
    press(staff, "Start marking", "link")
    for title, keys in [("Your program", "m2"), ("Your plot", "m3"), ("Explain", "12cWell put.")]:
        expect(staff.get_by_role("heading", name=title)).to_be_visible()
        staff.wait_for_load_state()
        staff.keyboard.type(keys)
        if title == "Explain":
            look(staff, "marking")
        staff.keyboard.press("Control+Enter")
    expect(staff.get_by_text("Everything is marked.")).to_be_visible()
    form.goto(exam + "hand-in/")
    expect(form.get_by_text("Well put.")).to_be_visible()
    look(form, "hand-in")

    student.goto(course + "passing/")
    expect(student.get_by_text("You have 19.")).to_be_visible()
    press_thrice(student, "I accept this policy")
    look(student, "passed")
    stranger = visitor(student.get_by_label("Link to your certificate").input_value())
    expect(stranger.get_by_role("article")).to_contain_text("Student 1")
    look(stranger, "certificate")
    staff.goto(course + "passing/")
    expect(staff.get_by_text("passed: 1 of 2")).to_be_visible()
    look(staff, "certificates")

    staff.goto(exam)
    press(staff, "Similar work", "link")
    press_thrice(staff, "Compare the students’ work")
    expect(staff.get_by_text("2 labs were compared")).to_be_visible()
    look(staff, "pairs")
    press(staff, "Commands", "link")
    expect(staff.locator("mark", has_text="pi.c")).to_have_count(2)
    look(staff, "pair")
