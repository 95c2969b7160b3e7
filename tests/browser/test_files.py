import random
import zipfile

from playwright.sync_api import expect

DROP = """(element, name) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array([0, 255, 13, 10])], name));
    element.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def test_the_form_and_the_script_edit_each_other(lab):
    lab.edit("new.sh")
    lab.paste("#!/bin/bash\r\n#SBATCH -N 3 -t 1-2\r\nhostname\r\n", into=lab.editor)
    expect(lab.field("Nodes")).to_have_value("3")
    expect(lab.field("Hours")).to_have_value("26")
    lab.field("Hours").fill("1")
    lab.field("Minutes").clear()
    lab.field("Minutes").press_sequentially("120")
    lab.field("Memory").press_sequentially("4G")
    lab.save_and_close()
    assert lab.run("cat -A new.sh") == [
        "#!/bin/bash$",
        "#SBATCH -N 3 -t 03:00:00$",
        "#SBATCH --mem=4G$",
        "hostname$",
    ]


def test_the_editor_marks_what_sbatch_would_ignore(lab):
    lab.edit("late.sh")
    lab.paste("#!/bin/bash\nhostname\n#SBATCH -N 2\n", into=lab.editor)
    expect(lab.page.get_by_label("What sbatch would misread")).to_contain_text("Line 3")


def test_unsaved_text_survives_a_reload(lab):
    lab.edit("notes")
    lab.page.keyboard.type("not yet saved")
    lab.page.on("dialog", lambda dialog: dialog.accept())
    lab.page.reload()
    expect(lab.editor).to_have_text("not yet saved")
    lab.enter("cat notes")
    expect(lab.notices).to_contain_text("Your changes to notes are not saved")
    lab.editor.press("Control+s")
    expect(lab.page.get_by_text("Saved", exact=True)).to_be_visible()
    assert lab.run("cat notes; echo") == ["not yet saved"]


def test_a_file_changed_under_unsaved_text_is_not_overwritten(lab):
    lab.run("echo first > notes")
    lab.edit("notes")
    lab.run("echo second > notes")
    expect(lab.editor).to_have_text("second")
    lab.editor.fill("mine\n")
    lab.run("echo third > notes")
    lab.button("Save").click()
    expect(lab.page.get_by_role("alert")).to_contain_text("This file was changed")
    assert lab.run("cat notes") == ["third"]
    lab.button("Overwrite it with mine").click()
    expect(lab.page.get_by_text("Saved", exact=True)).to_be_visible()
    assert lab.run("cat notes") == ["mine"]


def test_a_dropped_file_comes_back_byte_for_byte(lab):
    lab.run("mkdir data")
    lab.tab("Files")
    lab.button("data").click()
    lab.button("data").evaluate(DROP, "ü <b>.bin")
    lab.button("ü <b>.bin").click()
    expect(lab.page.get_by_text("This is not a text file")).to_be_visible()
    assert lab.download("Download this file").read_bytes() == b"\0\xff\r\n"
    with zipfile.ZipFile(lab.download("Download the home folder")) as archive:
        (name,) = [name for name in archive.namelist() if name.endswith("data/ü <b>.bin")]
        assert archive.read(name) == b"\0\xff\r\n"


def test_the_form_takes_zero_hours_before_the_minutes(lab):
    lab.run("printf '#!/bin/bash\\n#SBATCH -t 1:00:00\\n' > short.sh")
    lab.edit("short.sh")
    lab.field("Hours").fill("0")
    expect(lab.page.get_by_text("The script still says 1:00:00.")).to_be_visible()
    lab.field("Minutes").fill("30")
    lab.save_and_close()
    assert lab.run("tail -1 short.sh") == ["#SBATCH -t 00:30:00"]


def test_ctrl_s_saves_with_caps_lock_and_in_another_alphabet(lab):
    lab.edit("notes")
    for text, key in (("caps", "S"), ("cyrillic", "ы")):
        lab.editor.fill(f"{text}\n")
        lab.editor.dispatch_event("keydown", {"key": key, "code": "KeyS", "ctrlKey": True})
        assert lab.run("cat notes") == [text]


def test_a_draft_outlives_the_tab_that_it_was_typed_in(lab):
    other = lab.second_tab()
    other.edit("w.sh")
    other.page.keyboard.type("typed in the second tab")
    other.page.close()
    expect(lab.editor).to_have_text("typed in the second tab")
    lab.editor.press("Control+End")
    lab.page.keyboard.type(" and the first\n")
    lab.save_and_close()
    assert lab.run("cat w.sh") == ["typed in the second tab and the first"]


def test_a_save_in_one_tab_leaves_no_draft_in_the_other(lab):
    other = lab.second_tab()
    other.edit("notes")
    other.page.keyboard.type("shared")
    expect(lab.editor).to_have_text("shared")
    other.save_and_close()
    expect(lab.page.get_by_text("Saved", exact=True)).to_be_visible()
    expect(lab.editor).to_have_text("shared")


def test_a_file_that_is_moved_while_open_is_not_made_again_unasked(lab):
    lab.run("echo kept > w.sh")
    lab.edit("w.sh")
    lab.run("mv w.sh w2.sh")
    expect(lab.page.get_by_role("alert")).to_contain_text("This file is gone")
    lab.button("Save and close").click()
    assert lab.run("ls -1 w*") == ["w2.sh"]
    lab.button("Save it here again").click()
    assert lab.run("cat w.sh") == ["kept"]


def test_a_reload_does_not_turn_a_moved_file_into_an_empty_one(lab):
    lab.run("echo kept > w.sh")
    lab.edit("w.sh")
    lab.run("mv w.sh w2.sh")
    lab.page.reload()
    expect(lab.tab("Files")).to_contain_text("No file is open")


def test_a_file_that_outgrows_the_editor_says_so_and_still_downloads(lab):
    lab.run("echo small > log")
    lab.edit("log")
    lab.run("seq 400000 >> log")
    expect(lab.page.get_by_role("alert")).to_contain_text("2 M")
    expect(lab.editor).to_have_count(0)
    expect(lab.page.get_by_text("Saved", exact=True)).to_have_count(0)
    assert lab.download("Download this file").read_text().split() == [
        "small",
        *map(str, range(1, 400_001)),
    ]


def test_large_files_open_in_quick_succession_and_download_together(lab):
    texts = {
        name: f"{name}\n{random.Random(name).randbytes(750_000).hex(chr(10), 40)}"
        for name in ("one", "two", "three")
    }
    files = [
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
        for name, text in texts.items()
    ]
    lab.tab("Files").locator("[type=file]").set_input_files(files)
    tree = lab.page.get_by_role("list", name="Files", exact=True)
    expect(tree).to_contain_text("three")
    for name in texts:
        tree.get_by_role("button", name=name).click()
    for name in reversed(texts):
        tree.get_by_role("button", name=name).click()
        expect(lab.editor.locator(".cm-line").first).to_have_text(name)
    with zipfile.ZipFile(lab.download("Download the home folder")) as archive:
        packed = {path.rpartition("/")[2]: archive.read(path) for path in archive.namelist()}
    assert all(packed[name] == text.encode() for name, text in texts.items())


def test_saves_and_commands_made_offline_keep_their_order(lab):
    lab.edit("notes")
    with lab.offline():
        for text in ("first", "second"):
            lab.editor.fill(f"{text}\n")
            lab.editor.press("Control+s")
        lab.enter("cp notes copy")
        expect(lab.notices).to_contain_text("The connection is lost.")
    assert lab.run("cat copy") == ["second"]


def test_a_picture_is_shown_and_an_svg_has_its_source_too(lab):
    lab.run(
        """python3 -c 'from PIL import Image; Image.new("RGB", (90, 60), "teal").save("a.png")'"""
    )
    lab.run("""echo '<svg xmlns="http://www.w3.org/2000/svg" width="50" height="9"/>' > b.svg""")
    for name, width in (("a.png", 90), ("b.svg", 50)):
        lab.tab("Files")
        lab.button(name).click()
        expect(lab.page.get_by_role("img", name=name)).to_have_js_property("naturalWidth", width)
    lab.button("Source").click()
    expect(lab.editor).to_contain_text("<svg")
