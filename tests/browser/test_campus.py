"""Campus sign-on, the second factor, an LMS on another site, and API tokens, as people use them."""

import os
from pathlib import Path
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.browser.pages import LabPage
from tests.browser.test_accessibility import violations
from tests.integrations.lms import INSTRUCTOR, Lms
from tests.integrations.provider import Provider
from tests.security.factors import code_for
from tests.stack import Stack, wait_for

PASSWORD = "correct horse"
FIELDS = {
    "name": "Name",
    "issuer": "Issuer",
    "client_id": "Client ID",
    "deployment_ids": "Deployment IDs",
    "auth_url": "Authentication address",
    "token_url": "Token address",
    "keys_url": "Key set address",
}


@pytest.fixture
def site(tmp_path):
    with Provider() as provider:
        environment = {**provider.environment, "BATCHLAB_SECOND_FACTOR": "required"}
        with Stack("embedded", tmp_path, environment=environment) as stack:
            yield stack


def check(page, name):
    assert "\n".join(violations(page, name)) == ""
    if folder := os.environ.get("SCREENSHOTS"):
        for theme in ("light", "dark"):
            page.emulate_media(color_scheme=theme)
            page.screenshot(path=Path(folder) / f"{name}-{theme}.png", full_page=True)


def press(page, name):
    page.get_by_role("button", name=name).click()


def set_up_factor(page):
    expect(page.get_by_role("heading")).to_have_text("Set up a second factor")
    check(page, "set-up")
    page.get_by_label("Authenticator code").fill(code_for(page.get_by_label("Key").input_value()))
    press(page, "Activate")
    expect(page.get_by_text("Unused codes")).to_be_visible()
    check(page, "recovery")


def framed(lms, url):
    return f"{lms.url}/frame?src={quote(url)}"


def new_window(page, control):
    with page.context.expect_page() as opened:
        control.click()
    return opened.value


def test_a_course_runs_from_an_lms_frame_and_its_mark_goes_back(site, visitor):
    with Lms(site.url) as lms:
        lms.enrol("Teacher", INSTRUCTOR)
        lms.enrol("Student 1")
        admin = visitor(site.links["administrator"])
        admin.get_by_label("Your name").fill("administrator")
        admin.get_by_label("Password").fill(PASSWORD)
        admin.keyboard.press("Enter")
        set_up_factor(admin)
        admin.goto(f"{site.url}/accounts/2fa/")
        check(admin, "factor")
        admin.goto(f"{site.url}/site/lms/")
        for name, label in FIELDS.items():
            admin.get_by_label(label, exact=True).fill(lms.registration[name])
        press(admin, "Register")
        expect(admin.get_by_role("link", name="Campus LMS")).to_be_visible()
        check(admin, "platforms")

        editor = visitor(framed(lms, lms.chooser("Teacher")))
        frame = editor.frame_locator("iframe")
        teacher = new_window(editor, frame.get_by_role("button", name="Set up in a new window"))
        expect(teacher.get_by_text("You come from Campus LMS as Teacher")).to_be_visible()
        check(teacher, "first-visit")
        press(teacher, "Start with a new account")
        expect(teacher.get_by_text("To a new course")).to_be_visible()
        check(teacher, "link-course")
        press(teacher, "Create and link")
        set_up_factor(teacher)
        teacher.get_by_role("link", name="Continue").click()
        expect(teacher.get_by_text("go back to the LMS")).to_be_visible()
        teacher.goto(f"{site.url}/courses/1/exercises/choose-the-size/assign/")
        teacher.get_by_label("Title").fill("First lab")
        press(teacher, "Assign")
        frame.get_by_role("button", name="Choose an assignment").click()
        frame.get_by_label("First lab").check()
        frame.get_by_role("button", name="Add to the LMS").click()
        expect(frame.get_by_text("Links added")).to_be_visible()
        editor.goto(lms.chooser("Teacher"))
        expect(editor.get_by_label("First lab")).to_be_visible()
        check(editor, "choose")

        course = visitor(framed(lms, lms.link("Student 1", lms.items[0]["custom"])))
        button = course.frame_locator("iframe").get_by_role("button", name="Open in a new window")
        student = new_window(course, button)
        press(student, "Start with a new account")
        lab = LabPage(student)
        lab.button("Close the tour").click()
        assert "student1" in lab.run("whoami")

        teacher.goto(f"{site.url}/courses/1/tokens/")
        teacher.get_by_label("What it is for").fill("Marking script")
        teacher.get_by_label("May change things").check()
        press(teacher, "Make token")
        headers = {"Authorization": f"Bearer {teacher.get_by_label('New token').input_value()}"}
        check(teacher, "tokens")
        api = f"{site.url}/api/v1/courses/1"
        (grade,) = teacher.request.get(f"{api}/grades/", headers=headers).json()
        url = f"{api}/assignments/{grade['assignment']}/grades/{grade['student']}/"
        assert teacher.request.put(url, data={"points": 1, "comment": "Seen"}, headers=headers).ok
        wait_for(lambda: lms.marks() == {"Student 1": 1}, "the mark")
        teacher.goto(f"{site.url}/courses/1/settings/lms/")
        expect(teacher.get_by_text("1 sent")).to_be_visible()
        check(teacher, "course")
        teacher.goto(f"{site.url}/api/")
        check(teacher, "reference")


def test_campus_sign_on_leads_home(site, visitor):
    page = visitor(site.url)
    check(page, "sign-in")
    press(page, "Sign in with Campus ID")
    expect(page.get_by_role("banner")).to_contain_text("Student 1")
    page.goto(f"{site.url}/accounts/3rdparty/")
    check(page, "connections")
