"""The lab page on the narrowest phone that we support."""

import pytest
from playwright.sync_api import expect

from tests.browser.pages import overlap
from tests.browser.test_accessibility import violations

WIDTH = 360


@pytest.fixture
def lab(open_lab):
    return open_lab(viewport={"width": WIDTH, "height": 740}, has_touch=True, is_mobile=True)


def swipe_down(lab):
    box = lab.screen.bounding_box()
    touch = lab.page.context.new_cdp_session(lab.page)
    for kind, depth in (("touchStart", 20), ("touchMove", 120), ("touchMove", 220)):
        point = {"x": box["x"] + 100, "y": box["y"] + depth}
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})


def test_the_view_menu_opens_on_the_screen(lab):
    lab.page.get_by_text("View", exact=True).tap()
    expect(lab.page.locator(".menu[open] .menu-items")).to_be_in_viewport(ratio=1)


def test_edit_opens_in_sight_and_as_wide_as_the_screen(lab):
    lab.edit("batch.slurm")
    expect(lab.page.locator(".editor-host")).to_be_in_viewport(ratio=0.99)
    assert lab.editor.bounding_box()["width"] > 0.85 * WIDTH
    assert violations(lab.page, "editor") == []
    lab.save_and_close()
    expect(lab.screen).to_be_in_viewport(ratio=0.99)


def test_a_swipe_scrolls_the_terminal(lab):
    lab.enter("seq 1000 1100")
    lab.shows("1100")
    swipe_down(lab)
    expect(lab.screen).not_to_contain_text("1100")
    lab.shows("1070")


def test_a_notice_covers_nothing_and_leads_to_readable_details(lab):
    job = lab.submit("-N 32 -J a-rather-long-name batch.slurm")
    why = lab.notices.get_by_role("button", name="Why?")
    expect(why).to_be_visible()
    assert not overlap(lab.notices, lab.screen)
    why.tap()
    title = lab.page.get_by_role("heading", name=f"{job} a-rather-long-name")
    expect(title).to_be_in_viewport()
    assert title.bounding_box()["height"] < 30
    assert lab.page.evaluate("document.documentElement.scrollWidth") == WIDTH
