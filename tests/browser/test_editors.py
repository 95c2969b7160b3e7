"""nano and vi in the page's terminal."""

import sqlite3
from contextlib import closing

from tests.browser.pages import LabPage


def press(lab, *keys):
    lab.input.focus()
    for key in keys:
        lab.page.keyboard.press(key)


def steps_typed(stack):
    with closing(sqlite3.connect(stack.folder / "data/batchlab.sqlite3")) as database:
        return database.execute("SELECT count(sender) FROM labs_step").fetchone()[0]


def test_nano_keeps_unsaved_text_through_a_reload_and_a_crash(demo, lab):
    lab.enter("nano draft.txt")
    lab.shows("^X Exit")
    before, text = steps_typed(demo), "It is not publish or perish any more"
    lab.page.keyboard.type(text, delay=20)
    lab.shows(text)
    lab.page.reload()
    lab = LabPage(lab.page)
    lab.shows(text)
    assert steps_typed(demo) - before < len(text) / 3

    press(lab, "Enter", "o", "k")
    demo.kill_all()
    demo.start()
    press(lab, "!", "Control+o")
    lab.shows("draft.txt")
    press(lab, "Enter")
    lab.shows("Wrote 2 lines")
    press(lab, "Control+x")
    assert lab.run("cat draft.txt") == [text, "ok!"]


def test_vi_takes_a_first_tutorial_and_shows_in_a_second_tab(lab):
    lab.enter("vi notes")
    lab.shows("~")
    lab.page.keyboard.type("ione\ntwo\nthree")
    lab.shows("-- INSERT --")
    lab.second_tab().shows("three")
    press(lab, "Escape")
    lab.page.keyboard.type("ggddp:wq\n")
    assert lab.run("cat notes") == ["two", "one", "three"]
