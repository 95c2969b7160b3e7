"""What a student prints can do nothing in a watching instructor's browser."""

import json

from tests.browser.pages import LabPage

# A title, a link, the clipboard, and three questions that a terminal answers by typing.
SEQUENCES = (
    r"\e]0;taken\a\e]8;;https://example.org\aclick\e]8;;\a\e]52;c;dGFrZW4=\a\e[c\e[6n\e[21t"
    "<img src=x> printed"
)


def test_escape_sequences_and_markup_stay_in_the_terminal(demo, lab, visitor):
    staff = visitor(demo.links["instructor"], permissions=["clipboard-read", "clipboard-write"])
    staff.evaluate("navigator.clipboard.writeText('mine')")
    sent, dialogs = [], []
    staff.on("websocket", lambda socket: socket.on("framesent", lambda text: sent.append(text)))
    staff.on("dialog", lambda dialog: (dialogs.append(dialog.message), dialog.dismiss()))
    staff.get_by_role("link", name="Live Choose the size").click()
    staff.get_by_role("row", name="Student 1 ").get_by_role("link", name="Watch").first.click()
    watching, title = LabPage(staff), staff.title()
    lab.enter(f"clear; printf '{SEQUENCES}\\n'")
    watching.shows("click<img src=x> printed")
    corner = watching.screen.bounding_box()
    staff.mouse.move(corner["x"] + 10, corner["y"] + 8, steps=3)
    staff.mouse.click(corner["x"] + 12, corner["y"] + 8, delay=100)
    assert (staff.title(), dialogs, len(staff.context.pages)) == (title, [], 1)
    assert staff.evaluate("navigator.clipboard.readText()") == "mine"
    assert staff.locator("img[src=x]").count() == 0
    kinds = {json.loads(text)["type"] for text in sent}
    assert "hello" in kinds
    assert "input" not in kinds
