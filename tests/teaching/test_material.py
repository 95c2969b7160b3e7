import io
import zipfile
from datetime import timedelta

import pytest

from classroom.courses.copying import copy_course
from classroom.courses.models import Course
from classroom.labs import blobs, material
from classroom.labs.models import Blob, SharedBlob
from classroom.labs.protocol import Reset
from simcore.blobs import PIECE_BYTES, key_of
from tests.teaching.classes import upload

URL = "https://example.org/files/table.txt"
TABLE = b"".join(b"%07d\n" % n for n in range(40_000))
FIRST_PIECE = key_of(TABLE[:PIECE_BYTES])


def store(school, url=URL, content=TABLE, kind="file"):
    return school.post("material", url=url, kind=kind, file=upload(content, "table.txt"))


def test_labs_share_one_copy_which_outlives_its_removal(school):
    store(school)
    student = school.add("Student 1")
    assert "0039999" in str(school.type(student, Reset(), f"wget -q {URL}; tail -1 table.txt"))
    assert not Blob.objects.filter(key=FIRST_PIECE).exists()
    school.post("remove_material", school.course.material.get())
    blobs.collect()
    assert "0000000" in str(school.type(student, "head -1 table.txt"))
    assert "unable to resolve" in str(school.type(school.add("Student 2"), f"wget {URL}"))


def test_what_no_lab_can_name_is_collected(school):
    store(school)
    store(school, content=b"new")
    blobs.collect()
    assert not SharedBlob.objects.filter(key=FIRST_PIECE).exists()
    assert school.course.material.get().size == 3


def test_a_zip_becomes_a_repository_and_goes_with_a_copy_of_the_course(school):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("code-main/hello.txt", "from-the-zip\n")
    store(school, "git@example.org:me/code.git", packed.getvalue(), "repository")
    member = copy_course(school.course, Course(title="Next"), school.instructor.user, timedelta())
    school.post("remove_material", school.course.material.get())
    blobs.collect()
    school.course, school.assignment = member.course, member.course.sandbox
    line = "git clone https://example.org/me/code; cat code/hello.txt"
    assert "from-the-zip" in str(school.type(school.add("Student 1"), line))


def test_files_under_a_folder_keep_their_names(school):
    files = [upload("one", "a b.txt"), upload("", "empty")]
    school.post("material", url="example.org/d/", kind="file", file=files)
    line = "curl -s 'http://example.org/d/a%20b.txt' | tr a-z A-Z"
    assert "ONE" in str(school.type(school.add("Student 1"), line))


@pytest.mark.parametrize(
    ("url", "kind", "told"),
    [
        (f"wget {URL}", "file", "Give one URL"),
        ("https://example.org/a.git", "file", "choose git clone"),
        ("https://example.org/a.git", "repository", "must be a git bundle"),
        (URL, "file", "Remove some first"),
    ],
)
def test_a_refusal_names_its_cause_and_stores_nothing(school, monkeypatch, url, kind, told):
    monkeypatch.setattr(material, "MAX_BYTES", 1000)
    assert told in store(school, url, kind=kind).text
    assert not school.course.material.exists()
    assert not SharedBlob.objects.filter(key=FIRST_PIECE).exists()
