import zipfile

from playwright.sync_api import expect

DROP = """(element, name) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array([0, 255, 13, 10])], name));
    element.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def field(lab, name):
    return lab.page.get_by_role("textbox", name=name, exact=True)


def test_the_form_and_the_script_edit_each_other(lab):
    lab.edit("new.sh")
    lab.paste("#!/bin/bash\r\n#SBATCH -N 3 -t 1-2\r\nhostname\r\n", into=lab.editor)
    expect(field(lab, "Nodes")).to_have_value("3")
    expect(field(lab, "Hours")).to_have_value("26")
    field(lab, "Hours").fill("1")
    field(lab, "Minutes").clear()
    field(lab, "Minutes").press_sequentially("120")
    field(lab, "Memory").press_sequentially("4G")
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
    with lab.page.expect_download() as one:
        lab.button("Download this file").click()
    assert one.value.path().read_bytes() == b"\0\xff\r\n"
    with lab.page.expect_download() as home:
        lab.button("Download the home folder").click()
    with zipfile.ZipFile(home.value.path()) as archive:
        (name,) = [name for name in archive.namelist() if name.endswith("data/ü <b>.bin")]
        assert archive.read(name) == b"\0\xff\r\n"
