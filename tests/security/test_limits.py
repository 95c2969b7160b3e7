"""The limits that docs/security.md states, through the pages that take the files."""

import io
from html import unescape
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from classroom.authoring.library import save_version
from tests.teaching.classes import exercise_files, upload

MB = 1024 * 1024


def zipped(files):
    with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def with_rules(text):
    return zipped({**exercise_files(), "exercise.yaml": text})


def aliases():
    lines = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 10)}]" for n in range(9)]
    return "\n".join(["a0: &a0 [1]", *lines])


def students(count):
    return "Email\n" + "".join(f"s{number}@example.edu\n" for number in range(count))


UPLOADS = {
    "roster size": ("import_roster", lambda: b"a" * (10 * MB + 1), "larger than 10 MB"),
    "roster rows": ("import_roster", lambda: students(20_001), "more than 20,000 rows"),
    "workbook": ("import_roster", lambda: zipped({"xl/a": bytes(101 * MB)}), "more than 100 MB"),
    "zip size": ("import_exercise", lambda: bytes(10 * MB + 1), "larger than 10 MB"),
    "zip content": ("import_exercise", lambda: with_rules(bytes(8 * MB)), "200 files and 8 MB."),
    "zip files": (
        "import_exercise",
        lambda: zipped({str(number): b"" for number in range(201)}),
        "200 files and 8 MB.",
    ),
    "zip paths": ("import_exercise", lambda: zipped({"../a": b""}), "not a path inside"),
    "YAML size": ("import_exercise", lambda: with_rules("#" * (MB // 2 + 1)), "512 KB"),
    "YAML depth": ("import_exercise", lambda: with_rules("a: " + "[" * 99 + "]" * 99), "30 levels"),
    "YAML aliases": ("import_exercise", lambda: with_rules(aliases()), "50,000 values"),
    "slurm.conf": ("sandbox_cluster", lambda: zipped({"slurm.conf": bytes(65 * MB)}), "64 MB"),
}


@pytest.mark.parametrize("limit", UPLOADS)
def test_an_upload_past_a_limit_is_refused_by_name(school, limit):
    page, content, cause = UPLOADS[limit]
    assert cause in unescape(school.post(page, file=upload(content())).text)
    assert school.course.exercises.count() == 1


def test_a_trace_past_its_limit_is_refused(school):
    page = school.post("studies", trace=upload(bytes(25 * MB + 1)), nodes=1, policies=["fcfs"])
    assert "25 MB" in page.context["form"].errors["trace"][0]


def test_a_giant_form_is_refused(db, client):
    assert client.post("/accounts/login/", {"login": "a" * 3 * MB}).status_code == 400


def test_yaml_builds_no_python_objects(school, tmp_path):
    rules = f"title: !!python/object/apply:os.mkdir ['{tmp_path}/made']"
    assert school.post("import_exercise", file=upload(with_rules(rules))).context["form"].errors
    assert list(tmp_path.iterdir()) == []


def test_a_lesson_brings_no_markup_or_script_of_its_own(school):
    lesson = b"<img src=x onerror=alert(1)>\n\n[go](javascript:alert(1)) <script>1</script>\n"
    files = {**exercise_files(), "lesson.md": lesson}
    school.version = save_version("hostile", files, school.instructor)
    page = school.get("lab", school.assign(), by=school.add("Student 1")).text
    assert "&lt;img src=x" in page
    assert not any(each in page for each in ("<img src=x", 'href="javascript', "<script>1"))
