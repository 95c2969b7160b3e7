"""The exercise editor and the marking pages, with two tabs, double clicks and lost sessions."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import PASTE
from tests.browser.test_accessibility import violations
from tests.stack import Stack

PICTURE = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with Stack("embedded", tmp_path_factory.mktemp("authoring"), demo=True) as stack:
        yield stack


@pytest.fixture
def staff(site, visitor):
    return visitor(site.links["instructor"])


@pytest.fixture
def editor(staff):
    link(staff, "Exercises").click()
    button(staff, "Write your own").click()
    expect(staff.get_by_text("Proven", exact=True)).to_be_visible()
    return staff


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def link(page, name):
    return page.get_by_role("link", name=name, exact=True).first


def text_of(page, path):
    page.locator(f"details[data-path='{path}']").evaluate("row => row.open = true")
    return page.get_by_role("textbox", name=path, exact=True)


def rewrite(page, path, text):
    field = text_of(page, path)
    field.press("ControlOrMeta+a")
    field.evaluate(PASTE, text)


def save(page, version):
    button(page, "Save as a new version").click()
    expect(page.get_by_text(f"Saved as version {version}.")).to_be_visible()


def test_edits_outlast_the_end_of_the_session(editor, site):
    rewrite(editor, "lesson.md", "Written before the session ended")
    editor.context.clear_cookies()
    button(editor, "Save as a new version").click()
    expect(editor.get_by_role("alert")).to_contain_text("Not saved. You are signed out.")
    expect(link(editor, "Sign in in a new tab, then save again.")).to_be_visible()
    editor.context.new_page().goto(site.links["instructor"])
    save(editor, 2)
    expect(text_of(editor, "lesson.md")).to_have_text("Written before the session ended")


def test_what_is_shown_after_going_back_is_what_is_saved(editor):
    editor.on("dialog", lambda dialog: dialog.accept())
    rewrite(editor, "lesson.md", "Left behind")
    link(editor, "Grades").click()
    expect(editor.get_by_role("heading", name="Grades")).to_be_visible()
    editor.go_back()
    shown = text_of(editor, "lesson.md").text_content()
    rewrite(editor, "wrong/too-little-time.sh", "true")
    save(editor, 2)
    assert text_of(editor, "lesson.md").text_content() == shown


def test_a_second_tab_is_told_of_the_first_tabs_version(editor):
    other = editor.context.new_page()
    other.goto(editor.url)
    rewrite(editor, "lesson.md", "First tab")
    rewrite(other, "lesson.md", "Second tab")
    button(editor, "Save as a new version").dblclick()
    expect(editor.get_by_text("Saved as version 2.")).to_be_visible()
    button(other, "Save as a new version").click()
    expect(other.get_by_role("alert")).to_contain_text("Not saved. A newer version")
    assert violations(other, "the editor after a refusal") == []
    button(other, "Save this one without its changes").click()
    expect(other.get_by_text("Saved as version 3.")).to_be_visible()
    expect(text_of(other, "lesson.md")).to_have_text("Second tab")


def test_a_picture_and_large_files_can_be_added(editor):
    rewrite(editor, "lesson.md", "![A dot](dot.svg)")
    expect(editor.locator("#problems")).to_contain_text("no picture dot.svg")
    files = {"dot.svg": PICTURE, **{f"data{n}.txt": b"1\n" * 700_000 for n in range(3)}}
    editor.get_by_label("Upload pictures or other files").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
    )
    expect(editor.get_by_text("data2.txt")).to_be_visible()
    editor.get_by_label("Path of a new file").fill("files/notes.txt")
    editor.keyboard.press("Enter")
    save(editor, 2)
    expect(editor.locator("summary.mono")).to_contain_text(["data2.txt", "files/notes.txt"])
    button(editor, "Try it").click()
    expect(editor.get_by_role("img", name="A dot")).to_have_js_property("naturalWidth", 9)


def test_an_exercise_is_renamed_and_deleted_at_a_phones_width(editor):
    editor.set_viewport_size({"width": 360, "height": 740})
    assert editor.evaluate("document.documentElement.scrollWidth") <= 360
    editor.get_by_label("Name", exact=True).fill("Short lived")
    button(editor, "Rename").dblclick()
    expect(editor.get_by_text("Renamed to short-lived.")).to_be_visible()
    editor.on("dialog", lambda dialog: dialog.accept())
    button(editor, "Delete").click()
    expect(editor.get_by_text("Deleted the exercise short-lived.")).to_be_visible()


def test_a_double_click_grants_one_attempt(staff):
    link(staff, "Exercises").click()
    staff.get_by_role("link", name="Assign Watch, cancel").click()
    staff.get_by_label("Title").fill("Limited")
    staff.get_by_label(re.compile("^attempts", re.IGNORECASE)).fill("2")
    button(staff, "Assign").dblclick()
    expect(staff.get_by_role("link", name="Limited", exact=True)).to_have_count(1)
    link(staff, "Limited").click()
    link(staff, "Student 1").click()
    button(staff, "Grant one more attempt").dblclick()
    expect(staff.get_by_text("3 attempts.")).to_be_visible()
    staff.reload()
    expect(staff.get_by_text("3 attempts.")).to_be_visible()
