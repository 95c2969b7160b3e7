import re

from playwright.sync_api import expect

from tests.browser.pages import LabPage, overlap


def press(lab, *keys):
    for key in keys:
        lab.page.keyboard.press(key)


def test_real_keys_edit_complete_and_recall(lab):
    type = lab.page.keyboard.type
    type("cho one wrong")
    press(lab, "Alt+Backspace", "Control+a", "e", "End")
    type("$((1+1)) junk")
    press(lab, *["ArrowLeft"] * 5, "Control+k", "Enter")
    lab.shows("one 2")

    type("echo REA\t| rev\n")
    lab.shows("EMDAER")

    press(lab, "Control+l", "Control+r")
    type("one")
    lab.shows("(reverse-i-search)`one': echo one $((1+1))")
    press(lab, "Control+c")
    lab.shows("^C")

    lab.page.reload()
    lab.shows("^C")
    expect(lab.input).to_be_focused()
    lab.run("true")
    press(lab, "Control+l", "ArrowUp", "ArrowUp")
    lab.shows("$ echo README | rev")


def test_altgr_and_dead_keys_type_their_characters(lab):
    session = lab.page.context.new_cdp_session(lab.page)
    # Windows reports AltGr as Ctrl and Alt together.
    session.send("Emulation.setUserAgentOverride", {"userAgent": "Chrome", "platform": "Win32"})
    lab.page.reload()
    expect(lab.input).to_be_focused()
    lab.page.keyboard.type("echo 'a")
    control_and_alt = 3
    for character, code, number in [("|", "IntlBackslash", 226), ("{", "Digit7", 55)]:
        key = {"key": character, "code": code, "windowsVirtualKeyCode": number}
        key["modifiers"] = control_and_alt
        session.send("Input.dispatchKeyEvent", {"type": "keyDown", "text": character, **key})
        session.send("Input.dispatchKeyEvent", {"type": "keyUp", **key})
    session.send("Input.imeSetComposition", {"text": "~", "selectionStart": 1, "selectionEnd": 1})
    session.send("Input.insertText", {"text": "ñ"})
    lab.shows("echo 'a|{ñ")


def test_a_long_paste_arrives_whole_and_a_reload_keeps_what_came_before(lab):
    lab.enter("echo earliest$((6*7))")
    lab.paste("".join(f"echo {n} >> numbers\r\n" for n in range(1, 511)))
    lab.enter("seq 510 | diff - numbers && echo same$((6*7))")
    lab.shows("same42")
    lab.page.reload()
    lab.shows("same42")
    press(lab, *["Shift+PageUp"] * 50)
    lab.shows("earliest42")


def test_a_huge_output_ends_and_the_lab_opens_again(lab):
    lab.enter("seq 500000 > n; sort n")
    lab.enter("echo done$((6*7))")
    lab.shows("done42")
    lab.page.reload()
    lab.shows("done42")
    lab.page.get_by_text("View", exact=True).click()
    assert "sort n" in lab.download("Download the transcript").read_text()


def test_a_full_screen_program_takes_single_keys(lab):
    lab.enter("seq 1000 2000 | less")
    lab.shows("1003")
    press(lab, "G")
    lab.shows("1999")
    press(lab, "q")
    expect(lab.screen).not_to_contain_text("1999")
    assert lab.run("echo back") == ["back"]


def test_ctrl_c_stops_a_flood(lab):
    lab.enter("while true; do echo flood$((6*7)); done")
    lab.shows("flood42")
    press(lab, "Control+c")
    assert lab.run("echo calm") == ["calm"]


def test_two_tabs_stay_in_step(lab):
    other = lab.second_tab()
    other.page.keyboard.type("half typed")
    lab.enter("echo from-$((0+1))")
    lab.button("+1 h").click()
    other.shows(re.compile("from-1.*half typed"))
    hour = lab.run("date +%T")[0]
    expect(other.clock).to_contain_text(hour)


def test_skips_add_up_and_a_double_click_is_one_skip(lab):
    before = int(*lab.run("date +%s"))
    lab.button("+1 h").dblclick()
    lab.button("+10 min").click()
    lab.button("+1 min").click()
    assert int(*lab.run("date +%s")) - before == 3600 + 11 * 60


def test_a_command_that_waits_offers_to_skip(lab):
    lab.enter("srun -N 1 -t 20 bash -c 'sleep 600; echo woke$((6*7))'")
    lab.button("Skip until done").click()
    lab.shows("woke42")


def test_the_keyboard_can_leave_the_terminal_both_ways(lab):
    press(lab, "Shift+Tab")
    expect(lab.button("Turn on screen reader mode")).to_be_focused()
    press(lab, "Enter")
    lab.page.keyboard.type("echo aloud$((6*7))\n")
    expect(lab.page.locator(".xterm-accessibility")).to_contain_text("aloud42")
    expect(lab.page.get_by_role("table")).to_be_visible()
    press(lab, "Escape", "Tab")
    expect(lab.page.get_by_role("separator", name="Height of the panel")).to_be_focused()


def test_a_lesson_command_goes_to_the_prompt_without_running(lab):
    for command in lab.page.locator(".command").all():
        command.click()
        lab.shows(f"$ {command.text_content()}")
    assert len(lab.rows()) == 1
    expect(lab.input).to_be_focused()


def test_a_running_clock_starts_and_ends_a_job_by_itself(lab):
    lab.page.get_by_role("link", name="batchlab").click()
    lab.page.get_by_role("link", name="Open the sandbox").click()
    sandbox = LabPage(lab.page)
    job = sandbox.submit("-t 5 --wrap 'sleep 90'")
    sandbox.button("60×").click()
    expect(sandbox.notices).to_contain_text(re.compile(f"Job {job} ended at .*COMPLETED"))
    sandbox.button("Pause").click()
    expect(sandbox.clock).to_contain_text(*sandbox.run("date +%T"))


def test_ctrl_c_copies_a_selection_and_ctrl_v_pastes_it(lab):
    lab.run("echo copied$((6*7))")
    word = lab.screen.get_by_text("copied42").bounding_box()
    lab.page.mouse.dblclick(word["x"] + 10, word["y"] + 5)
    press(lab, "Control+c")
    lab.page.keyboard.type("echo ")
    press(lab, "Control+v")
    lab.page.keyboard.type(" | rev\n")
    lab.shows("24deipoc")


def test_a_password_is_neither_shown_nor_listed(lab):
    lab.enter("read -sp Pass''word: key; echo ${#key} letters")
    lab.shows("Password:")
    lab.page.keyboard.type("swordfish\n")
    lab.shows("9 letters")
    expect(lab.tab("Rewind")).to_contain_text("read -sp")
    expect(lab.page.locator("body")).not_to_contain_text("swordfish")


def test_slurms_widest_table_fits_and_no_notice_covers_it(lab):
    job = lab.submit("-N 32 batch.slurm")
    heading, _ = lab.run(f"squeue --start -j {job}")
    assert heading.endswith("NODELIST(REASON)")
    expect(lab.notices).to_contain_text(f"Job {job} is waiting")
    assert not overlap(lab.notices, lab.screen)


def test_the_focus_is_kept_when_its_control_is_disabled_or_closed(lab):
    lab.submit("-N 1 -t 5 batch.slurm")
    for event in ("started", "ended"):
        lab.button("Next job event").press("Enter")
        expect(lab.notices).to_contain_text(event)
    expect(lab.input).to_be_focused()
    lab.button("Reset").press("Enter")
    lab.button("Cancel").press("Enter")
    expect(lab.button("Reset")).to_be_focused()
