import io
import zipfile

import pytest

from classroom.authoring.archives import unpack
from classroom.authoring.library import builtins
from simcore.errors import InputError
from simcore.exercises.reading import MAX_BYTES
from tests.teaching.classes import exercise_files, upload


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return buffer.getvalue()


def as_typed(files):
    return {f"file:{path}": text.decode().replace("\n", "\r\n") for path, text in files.items()}


def latest(school):
    return school.version.exercise.versions.first()


def test_a_builtin_is_assigned_with_only_its_title(school):
    assert "Choose the size" in school.get("catalogue").text
    school.post("assign", "choose-the-size", title="Sizes", late_penalty=0, published="on")
    version = school.course.assignments.get(title="Sizes").version
    assert version.files == builtins()["choose-the-size"].files


def test_editing_makes_a_version_and_leaves_the_assignment_alone(school):
    school.post("edit_exercise", school.version, save="", **as_typed(exercise_files(1, 2)))
    school.assignment.refresh_from_db()
    assert (latest(school).number, latest(school).files) == (2, exercise_files(1, 2))
    assert (latest(school).is_proven, school.assignment.version) == (True, school.version)


def test_saving_untouched_files_makes_no_version(school):
    school.post("edit_exercise", school.version, save="", **as_typed(exercise_files()))
    assert latest(school) == school.version


def test_a_mistake_gets_its_file_and_line_and_loses_no_text(school):
    text = exercise_files()["exercise.yaml"].decode() + "colour: blue\n"
    typed = {"file:exercise.yaml": text}
    [problem] = school.post("validate_exercise", school.version, **typed).json()["problems"]
    assert problem.startswith(f"exercise.yaml, line {len(text.splitlines())}: ")
    assert "colour: blue" in school.post("edit_exercise", school.version, save="", **typed).text
    assert latest(school) == school.version


def test_a_version_whose_solution_fails_cannot_be_assigned(school):
    school.post("edit_exercise", school.version, save="", **{"file:solution.sh": "true"})
    assert latest(school).proof_error
    assert school.get("assign", latest(school)).status_code == 404
    assert (
        school.post("choose_version", school.assignment, version=latest(school).pk)
        .context["form"]
        .errors
    )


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
