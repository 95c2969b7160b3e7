import io
import zipfile

import pytest

from classroom.authoring.archives import unpack
from classroom.authoring.library import builtins, save_version
from classroom.labs.driving import submit
from classroom.labs.opening import lab_for
from simcore.errors import InputError
from simcore.exercises.reading import MAX_BYTES
from simcore.lab.inputs import Line
from tests.teaching.classes import exercise_files, upload


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def send(school, files, version=None, **fields):
    """As the editor does, from a page that was opened when `version` was the newest."""
    version = version or school.version
    changes = {"path": list(files), "content": list(map(upload, files.values()))}
    return school.post(
        "edit_exercise", version, **{"latest": version.pk, **changes, **fields}
    ).json()


def latest(school):
    return school.version.exercise.versions.first()


def test_a_builtin_is_assigned_with_only_its_title(school):
    assert "Choose the size" in school.get("catalogue").text
    school.post("assign", "choose-the-size", title="Sizes", late_penalty=0, published="on")
    version = school.course.assignments.get(title="Sizes").version
    assert version.files == builtins()["choose-the-size"].files


def test_editing_makes_a_version_and_leaves_the_assignment_alone(school):
    send(school, exercise_files(1, 2), save="")
    school.assignment.refresh_from_db()
    assert (latest(school).number, latest(school).files) == (2, exercise_files(1, 2))
    assert (latest(school).is_proven, school.assignment.version) == (True, school.version)


def test_saving_untouched_files_makes_no_version(school):
    assert send(school, {}, save="")["saved"]
    assert latest(school) == school.version


def test_a_mistake_gets_its_file_and_line(school):
    text = exercise_files()["exercise.yaml"].decode() + "colour: blue\n"
    [problem] = send(school, {"exercise.yaml": text}, save="")["problems"]
    assert problem.startswith(f"exercise.yaml, line {len(text.splitlines())}: ")
    assert latest(school) == school.version


def test_a_version_whose_solution_fails_cannot_be_assigned(school):
    send(school, {"solution.sh": "true"}, save="")
    assert latest(school).proof_error
    assert school.get("assign", latest(school)).status_code == 404
    assert (
        school.post("choose_version", school.assignment, version=latest(school).pk)
        .context["form"]
        .errors
    )


def test_another_solution_that_earns_nothing_fails_the_proof(school):
    send(school, {"right/other.sh": "true"}, save="")
    assert latest(school).proof_error.startswith("right/other.sh: misses the check first")


def test_a_save_from_a_second_tab_does_not_drop_the_first_tabs_change(school):
    send(school, {"lesson.md": "First tab"}, save="")
    newer = send(school, {"files/second": "Second tab"}, save="")["newer"]
    assert (newer["id"], latest(school).files["lesson.md"]) == (latest(school).pk, b"First tab")
    send(school, {"files/second": "Second tab"}, save="", latest=newer["id"])
    assert (latest(school).number, latest(school).files["files/second"]) == (3, b"Second tab")


def test_files_can_be_saved_up_to_the_limit_of_an_exercise(school):
    large = {f"data/{number}": "\n" * 1_000_000 for number in range(8)}
    send(school, large, save="", remove="wrong/one-only.sh")
    assert latest(school).files["data/7"] == b"\n" * 1_000_000
    assert "wrong/one-only.sh" not in latest(school).files
    [problem] = send(school, {"data/8": "x" * 1_000_000}, latest(school), save="")["problems"]
    assert "limited to 200 files and 8 MB" in problem


def test_a_zip_replaces_an_exercise_of_its_name_only_if_asked_to(school):
    archive = zipped({f"two-jobs/{path}": text for path, text in exercise_files(1, 2).items()})
    school.post("import_exercise", file=upload(archive))
    assert [each.name for each in school.course.exercises.all()] == ["two-jobs", "two-jobs-2"]
    offered = school.get("choose_version", school.assignment).context["form"].fields["version"]
    assert list(offered.queryset) == [school.version]
    school.post("import_exercise", file=upload(archive), exercise=school.version.exercise_id)
    assert (latest(school).number, latest(school).files) == (2, exercise_files(1, 2))


def test_an_exercise_can_be_renamed_and_keeps_its_versions(school):
    school.post("new_exercise")
    for name in ("Week 3", "exercise-2", "???"):
        school.post("rename_exercise", school.version, name=name)
    assert [each.name for each in school.course.exercises.all()] == ["exercise-2", "week-3"]
    assert "week-3.zip" in school.get("export_exercise", school.version)["Content-Disposition"]
    send(school, exercise_files(1, 2), save="")
    assert "Move “Two jobs” to this version" in school.get("edit_exercise", latest(school)).text


def test_only_an_exercise_that_is_not_in_use_can_be_deleted(school):
    spare = save_version("spare", exercise_files(1, 2), school.instructor)
    for version in (spare, school.version):
        school.post("try_exercise", version)
        submit(lab_for(school.instructor, version.assignments.get(kind="trial")), Line("ls"))
        school.post("delete_exercise", version)
    assert list(school.course.exercises.all()) == [school.version.exercise]
    assert school.course.assignments.get(kind="trial").version == school.version


def test_the_site_serves_the_reference_and_the_pages_that_it_links_to(school):
    assert school.url("exercise_manual") in school.get("edit_exercise", school.version).text
    assert 'href="?page=programs.md' in school.get("exercise_manual").text
    assert 'id="fields"' in school.get("exercise_manual", page="programs.md").text
    assert school.get("exercise_manual", page="../views.py").status_code == 404


def test_a_trial_is_out_of_students_reach_and_out_of_the_gradebook(school):
    student = school.add("Student 1")
    url = school.post("try_exercise", school.version).url
    trial = school.course.assignments.get(kind="trial")
    assert url == school.url("lab", trial)
    assert school.get("lab", trial, by=student).status_code == 404
    assert list(school.course.graded_assignments) == [school.assignment]


def test_an_exported_zip_imports_as_the_same_files(school):
    exported = school.get("export_exercise", "choose-the-size").content
    school.post("import_exercise", file=upload(exported, "download (1).zip"))
    imported = school.course.exercises.get(name="choose-the-size").versions.get()
    assert imported.files == builtins()["choose-the-size"].files


@pytest.mark.parametrize("folder", ["", "mine/", "a/mine/", "mine\\"])
def test_a_zip_is_read_however_it_was_made(folder):
    files = {f"{folder}exercise.yaml": b"x", f"{folder}.DS_Store": b"", "__MACOSX/._x": b""}
    assert unpack(zipped(files), "Mine.zip") == ("mine", {"exercise.yaml": b"x"})


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"../exercise.yaml": b""}, "not a path inside"),
        ({"lesson.md": b""}, "no exercise.yaml"),
        ({"a/exercise.yaml": b"", "b/exercise.yaml": b""}, "several exercises"),
        ({"exercise.yaml": bytes(MAX_BYTES + 1)}, "can hold"),
        ({str(number): b"" for number in range(201)}, "can hold"),
    ],
    ids=range(5),
)
def test_a_bad_zip_gets_its_cause(files, cause):
    with pytest.raises(InputError, match=cause):
        unpack(zipped(files), "bad.zip")
