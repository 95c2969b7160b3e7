"""Staff pages under a double click, in two tabs and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.test_term import PASSWORD
from tests.stack import Stack

PHONE = {"width": 360, "height": 740}
# Each click drops the request of the one before, as an impatient user's does.
CLICK_THRICE = """button => {
    for (const delay of [0, 15, 60]) setTimeout(() => button.click(), delay);
}"""


@pytest.fixture(scope="module")
def signed_in(browser, tmp_path_factory):
    """The browser state of an instructor, and their course's address."""
    with Stack("embedded", tmp_path_factory.mktemp("staff")) as stack:
        page = browser.new_page()
        page.goto(stack.links["administrator"])
        page.get_by_label("Your name").fill("Instructor")
        page.get_by_label("Password").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.wait_for_url("**/site/people/")
        page.goto(f"{stack.url}/courses/new/")
        page.get_by_label("Title").fill("Clusters")
        page.get_by_role("button", name="Create course").click()
        page.wait_for_url(re.compile(r"/courses/\d+/$"))
        course = page.url
        page.goto(f"{course}people/import/")
        rows = [f"Student {n:03},student{n}@example.edu,{'AB'[n % 2]}" for n in range(120)]
        page.get_by_label("Or paste").fill("\n".join(["Name,Email,Section", *rows]))
        page.get_by_role("button", name="Preview").click()
        page.get_by_role("button", name="Import", exact=True).click()
        expect(page.get_by_text("120 added")).to_be_visible()
        state = page.context.storage_state()
        page.close()
        yield state, course


@pytest.fixture
def staff(signed_in, visitor):
    state, course = signed_in
    return lambda path, **options: visitor(course + path, storage_state=state, **options)


def click_thrice(page, name):
    page.get_by_role("button", name=name, exact=True).evaluate(CLICK_THRICE)


def test_repeated_clicks_act_once_and_show_the_result(staff):
    page = staff("exercises/choose-the-size/assign/")
    page.get_by_label("Title").fill("Clicked thrice")
    click_thrice(page, "Assign")
    expect(page.get_by_text("Assigned “Clicked thrice”")).to_be_visible()
    expect(page.get_by_role("link", name="Clicked thrice", exact=True)).to_have_count(1)

    page = staff("copy/")
    page.get_by_label("Title").fill("The copy")
    click_thrice(page, "Copy course")
    expect(page.get_by_role("heading", name="The copy")).to_be_visible()
    page.get_by_role("link", name="batchlab").click()
    expect(page.get_by_role("link", name="The copy")).to_have_count(1)


def test_repeated_clicks_on_joining_make_one_account_and_sign_it_in(staff, visitor):
    student = visitor(staff("").get_by_role("textbox", name="Join link").input_value())
    student.get_by_label("Your name").fill("Impatient")
    student.get_by_label("Password").fill(PASSWORD)
    click_thrice(student, "Join the course")
    expect(student).to_have_url(re.compile("/lab/$"))


def test_a_reload_shows_the_same_token_and_makes_no_other(staff):
    page = staff("tokens/")
    page.get_by_label("What it is for").fill("Script")
    page.get_by_role("button", name="Make token").click()
    secret = page.get_by_label("New token").input_value()
    page.reload()
    expect(page.get_by_label("New token")).to_have_value(secret)
    expect(staff("tokens/").get_by_role("button", name="Revoke")).to_have_count(1)


def test_two_tabs_each_inject_once_and_keep_their_recipients(staff):
    first = staff("live/")
    first.get_by_label("Assignment").select_option(label="Sandbox")
    first.get_by_role("button", name="Show").click()
    expect(first.get_by_role("button", name="Inject now")).to_be_visible()
    second = first.context.new_page()
    second.goto(first.url)
    for tab, section in ((first, "A"), (second, "B")):
        tab.get_by_label("Section").select_option(label=section)
        tab.get_by_role("button", name="Find").click()
        expect(tab.get_by_label("To", exact=True).locator("option:checked")).to_have_text(section)
        click_thrice(tab, "Inject now")
        expect(tab.get_by_text(f"Sent to {section}:")).to_be_visible()
        expect(tab.get_by_label("To", exact=True).locator("option:checked")).to_have_text(section)
    expect(first.get_by_label("Sent injections").get_by_role("listitem")).to_contain_text(
        ["To B,", "To A,"]
    )
    expect(second.get_by_role("button", name="Withdraw")).to_have_count(2)


def test_ticks_last_across_pages(staff):
    page = staff("people/")
    page.get_by_role("checkbox", name="Student 003").check()
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Also ticked: Student 003")).to_be_visible()
    page.get_by_role("checkbox", name="Student 115").check()
    page.get_by_role("button", name="Merge two").click()
    expect(page.get_by_role("group")).to_contain_text(["Student 003"])
    page.get_by_role("radio", name="Student 115").check()
    page.get_by_role("button", name="Merge", exact=True).click()
    expect(page.get_by_text("Merged.")).to_be_visible()


def test_no_staff_page_is_wider_than_a_phone(staff):
    page = staff("", viewport=PHONE, is_mobile=True, has_touch=True)
    course = page.url
    paths = """. live/ grades/ grades/export/ audit/ exercises/ exercises/choose-the-size/assign/
        people/ people/import/ people/links/ people/slips/blank/ replays/ tokens/ settings/
        settings/cluster/ settings/lms/ copy/"""
    too_wide = []
    for path in paths.split():
        assert page.goto(course + path).ok, path
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            too_wide.append(path)
    assert too_wide == []
