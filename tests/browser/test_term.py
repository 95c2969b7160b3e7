"""A term in small, from the first start to the export, with every page checked by axe."""

import csv
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.pages import PASTE, LabPage
from tests.browser.test_accessibility import violations
from tests.stack import Stack

ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section,Choose the size (48211)
    Points Possible,,,,,4.00
"One, Student",71,0001,SOne,Monday,
"Two, Student",72,0002,stwo,Thursday,
"Three, Student",73,0003,sthree,Thursday,
"""
PASSWORD = "correct horse"


def accessible(page):
    page.wait_for_load_state()
    assert violations(page, page.url) == []


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()
    accessible(page)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()
    accessible(page)


def create_account(page, name, button):
    accessible(page)
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name=button).click()


def in_days(count):
    return f"{datetime.now(UTC) + timedelta(days=count):%Y-%m-%dT%H:%M}"


def open_course(visitor, stack, path="An empty course"):
    admin = visitor(stack.links["administrator"])
    create_account(admin, "Administrator", "Create account")
    press(admin, "Create invitation")
    staff = visitor(admin.get_by_label("Invitation link").input_value(), timezone_id="UTC")
    admin.close()
    create_account(staff, "Instructor", "Create account")
    accessible(staff)
    follow(staff, "New course")
    staff.get_by_label("Title").fill("Cluster Computing")
    staff.get_by_label(path).check()
    accessible(staff)
    press(staff, "Create course")
    return staff


def import_roster(staff):
    follow(staff, "Import a roster")
    file = {"name": "canvas.csv", "mimeType": "text/csv", "buffer": ROSTER.encode()}
    staff.get_by_label("Roster file").set_input_files(file)
    press(staff, "Preview")
    expect(staff.get_by_role("row", name="Student Three")).to_contain_text("New")
    press(staff, "Import")


def assign(staff):
    """It was due last night, so all work is late."""
    follow(staff, "Exercises")
    follow(staff, "Assign Choose the size")
    staff.get_by_label("Due").fill(in_days(-0.5))
    staff.get_by_label("Late penalty").fill("50")
    staff.get_by_label("leaderboard").check()
    press(staff, "Assign")


def join_by_link(visitor, staff):
    page = visitor(staff.get_by_label("Join link").input_value())
    page.get_by_label("student ID").fill("0001")
    create_account(page, "First student", "Join the course")
    follow(staff, "People")
    press(staff, "Approve all")
    return LabPage(page)


def join_by_slip(visitor, staff, stack):
    staff.get_by_role("checkbox", name="Student Two").check()
    press(staff, "Sign-in slips")
    page = visitor(stack.url)
    accessible(page)
    follow(page, "I have a personal code")
    page.get_by_label("Personal code").fill(staff.locator(".slip .code").inner_text())
    press(page, "Continue")
    create_account(page, "Student Two", "Join the course")
    return LabPage(page)


def run_job(lab, arguments):
    lab.button("Close the tour").click()
    lab.submit(f"{arguments} batch.slurm")
    lab.enter("sleep 72h")
    assert lab.run("squeue -h") == []


def watch_and_inject(staff, first, second):
    follow(staff, "Live class")
    expect(staff.locator("#totals")).to_contain_text("2 / 3")
    second.run("sbatch -p short batch.slurm")
    expect(staff.locator("#mistakes li")).to_have_count(2)
    staff.get_by_label("To", exact=False).last.select_option(label="Monday")
    press(staff, "Inject now")
    expect(staff.locator("#deliveries")).to_contain_text("1 of 1 delivered")
    assert len(first.run("squeue -h")) == 10
    assert second.run("squeue -h") == []
    follow(staff, "More choices")


def extend_and_override(staff):
    follow(staff, "Grades")
    expect(staff.get_by_role("row", name="Student One")).to_contain_text("0.5†")
    follow(staff, "Choose the size")
    staff.get_by_role("checkbox", name="Student One").check()
    press(staff, "Give an extension")
    staff.get_by_label("Due").fill(in_days(2))
    press(staff, "Extend")
    expect(staff.locator(".big-mark strong")).to_have_text("1")
    follow(staff, "Choose the size")
    follow(staff, "Student Two")
    staff.get_by_label("Points").fill("1.5")
    staff.get_by_label("Comment").fill("Explained the timeout in class.")
    press(staff, "Save mark")


def edit_and_regrade(staff):
    follow(staff, "Exercises")
    card = staff.get_by_role("article").filter(has_text="Choose the size")
    card.get_by_role("button", name="Copy and edit").click()
    stored = staff.locator("[data-path='exercise.yaml'] template")
    text = stored.evaluate("template => template.content.textContent")
    editor = staff.locator(".cm-content").first

    def rewrite(points):
        editor.press("ControlOrMeta+a")
        editor.evaluate(PASTE, text.replace("    points: 1\n", f"    points: {points}\n", 1))

    rewrite("many")
    expect(staff.locator("#problems")).to_contain_text(re.compile(r"exercise.yaml, line \d+"))
    accessible(staff)
    rewrite(2)
    expect(staff.get_by_text("No mistakes in the files.")).to_be_visible()
    # It saves by script, so the next page comes some time after the click.
    staff.get_by_role("button", name="Save as a new version").click()
    expect(staff.get_by_text("Saved as version 2.")).to_be_visible()
    accessible(staff)
    follow(staff, "Move “Choose the size” to this version")
    press(staff, "Preview the regrade")
    expect(staff.get_by_role("row", name="Student One").get_by_role("cell")).to_have_text(
        ["1", "2", ""]
    )
    press(staff, "Apply the regrade")
    expect(staff.get_by_text("The regrade is applied.")).to_be_visible()


def export(staff):
    follow(staff, "Grades")
    follow(staff, "Export to an LMS")
    with staff.expect_download() as download:
        staff.get_by_role("button", name="Download Canvas").click()
    return list(csv.reader(Path(download.value.path()).read_text().splitlines()))


@pytest.fixture
def stack(tmp_path):
    with Stack("embedded", tmp_path) as stack:
        yield stack


def test_a_term_from_the_roster_to_the_export(visitor, stack):
    staff = open_course(visitor, stack)
    import_roster(staff)
    assign(staff)
    first = join_by_link(visitor, staff)
    second = join_by_slip(visitor, staff, stack)
    run_job(first, "-N 1 -t 30:00:00")
    run_job(second, "-N 4 -t 7:00")
    watch_and_inject(staff, first, second)
    extend_and_override(staff)
    edit_and_regrade(staff)
    assert export(staff) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Choose the size (48211)"],
        ["Points Possible", "", "", "", "", "5"],
        ["Student One", "71", "0001", "SOne", "Monday", "40%"],
        ["Student Three", "73", "0003", "sthree", "Thursday", ""],
        ["Student Two", "72", "0002", "stwo", "Thursday", "30%"],
    ]

    student = first.page
    student.on("dialog", lambda dialog: dialog.accept())
    follow(student, "batchlab")
    follow(student, "2 of 5 points")
    expect(student.get_by_text("One job ran myprogram to its end")).to_be_visible()
    follow(student, "Leaderboard")

    for pages in (
        ["Assignments"],
        ["Grades", "Audit trail"],
        ["People", "Student One"],
        ["People", "Join links"],
        ["Settings", "Change cluster"],
        ["batchlab"],
    ):
        for name in pages:
            follow(staff, name)
    staff.goto(f"{stack.url}/accounts/password/change/")
    accessible(staff)


def test_the_site_administration_is_accessible(visitor, stack):
    admin = visitor(stack.links["administrator"])
    create_account(admin, "Administrator", "Create account")
    found = []
    models = ["", "accounts/user/", "accounts/user/1/change/", "courses/membership/add/"]
    for path in ["status/", "site/people/", "no-such-page/", *(f"admin/{m}" for m in models)]:
        admin.goto(f"{stack.url}/{path}")
        found += violations(admin, path)
    assert "\n".join(found) == ""
