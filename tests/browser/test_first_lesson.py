"""docs/first-lesson.md, step by step."""

import csv
import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.pages import LabPage
from tests.browser.test_term import create_account, open_course, stack  # noqa: F401


def test_the_first_lesson_goes_as_its_page_says(visitor, stack):  # noqa: F811
    staff = open_course(visitor, stack, "Half-day workshop")
    course = staff.url

    def click(role, name, within=staff):
        within.get_by_role(role, name=name, exact=True).first.click()

    click("link", "Exercises")
    click("button", "Try it", staff.get_by_role("article").filter(has_text="Meet the cluster"))
    trial = LabPage(staff)
    trial.button("Close the tour").click()
    assert trial.run("srun hostname")[-1].startswith("node0")
    staff.goto(course)

    student = visitor(staff.get_by_role("textbox", name="Join link").input_value())
    create_account(student, "Student 1", "Join the course")
    lab = LabPage(student)
    lab.button("Close the tour").click()
    expect(student).to_have_title(re.compile("The shell"))
    for title in ("Log in with a key", "Meet the cluster"):
        click("link", f"Next: {title}", student)
    lab = LabPage(student)
    lab.run("srun hostname; answer cores $(sinfo -h -o %c)")

    click("link", "Live class")
    lab.button("Ask for help").click()
    lab.button("Raise my hand").click()
    click("button", "Helped")
    expect(staff.get_by_role("row", name="Student 1")).to_contain_text("Online")
    expect(staff.get_by_role("row", name="Student 1")).to_contain_text("Meet the cluster")
    staff.get_by_role("textbox", name="who is online").fill("Five minutes left")
    click("button", "Send")
    lab.shows("Five minutes left")
    click("link", "Watch")
    LabPage(staff).shows("Five minutes left")

    staff.goto(course)
    click("link", "Grades")
    with staff.expect_download() as download:
        click("link", "Download CSV")
    header, row = csv.reader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    [mark] = (cell for name, cell in zip(header, row, strict=True) if "Meet the cluster" in name)
    assert (row[0], mark) == ("Student 1", "2")
