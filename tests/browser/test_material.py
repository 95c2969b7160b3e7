import hashlib
import random

from playwright.sync_api import expect

URL = "https://example.org/lesson/data.txt"


def test_material_reaches_a_lab_that_is_open(demo, visitor, lab):
    page = visitor(demo.links["instructor"])
    page.get_by_role("link", name="Material").click()
    page.get_by_role("textbox", name="URL").fill(URL)
    page.get_by_label("Files").set_input_files(
        {"name": "data.txt", "mimeType": "text/plain", "buffer": b"fetched\n"}
    )
    page.get_by_role("button", name="Store").dblclick()
    expect(page.get_by_role("rowheader", name=f"wget {URL}")).to_have_count(1)
    assert lab.run(f"until curl -sf {URL}; do sleep 1; done") == ["fetched"]


def test_a_large_upload_arrives_whole(lab):
    content = random.Random(1).randbytes(3_000_000)
    picker = lab.tab("Files").locator("input[type=file]")
    picker.set_input_files({"name": "big", "mimeType": "text/plain", "buffer": content})
    assert lab.run("md5sum big") == [f"{hashlib.md5(content).hexdigest()}  big"]
