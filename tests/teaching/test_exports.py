import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classroom.grading.exports import as_csv
from tests.teaching.classes import csv_rows

ROUND_TRIPS = {
    "canvas": (
        'Student,ID,SIS User ID,SIS Login ID,Section,Two jobs (48)\n"One, Student",71,001,SOne,A,',
        "Student,ID,SIS User ID,SIS Login ID,Section,Two jobs (48)\r\n"
        "Points Possible,,,,,10\r\nStudent One,71,001,SOne,A,40%\r\n",
    ),
    "moodle": (
        "First name,Last name,ID number,Email address\nStudent,One,001,One@Example.edu",
        "Email address,ID number,Two jobs\r\nOne@Example.edu,001,40\r\n",
    ),
    "blackboard": (
        "Last Name\tUsername\tTwo jobs [Total Pts: 10 Score] |77\nOne\tSOne\t",
        '"Username","Two jobs [Total Pts: 10 Score] |77"\r\n"SOne","4"\r\n',
    ),
    "brightspace": (
        "OrgDefinedId,Username,Two jobs Points Grade <Numeric>,End-of-Line Indicator\n"
        "#001,#SOne,,#",
        "OrgDefinedId,Username,Two jobs Points Grade,End-of-Line Indicator\r\n#001,#SOne,4,#\r\n",
    ),
}


def export(school, shape, **fields):
    return school.post(
        "export_grades", shape=shape, **{f"take_{school.assignment.pk}": "on"}, **fields
    )


@pytest.mark.parametrize("shape", ROUND_TRIPS)
def test_each_lms_gets_its_own_ids_and_headings_back(school, shape):
    roster, expected = ROUND_TRIPS[shape]
    school.import_roster(roster)
    school.run(school.course.students.get(), "one")
    school.add("Not in the LMS")
    assert export(school, shape).content.decode() == expected


@pytest.mark.parametrize(
    ("shape", "heading", "out_of", "cell"),
    [
        ("moodle", "", "", "40"),
        ("moodle", "", 5, "2"),
        ("canvas", "Lab (7)", 5, "40%"),
        ("blackboard", "Lab [Total Pts: 1,000 Score] |7", "", "400"),
        ("blackboard", "Lab |7", 5, "2"),
        ("brightspace", "Lab Points Grade <Numeric MaxPoints:2.5 Weight:10>", "", "1"),
        ("csv", "", 5, "4"),
    ],
)
def test_marks_are_scaled_to_the_lmss_column(school, shape, heading, out_of, cell):
    school.run(school.add("Student 1", email="one@example.edu", login="one"), "one")
    pk = school.assignment.pk
    rows = csv_rows(export(school, shape, **{f"heading_{pk}": heading, f"out_of_{pk}": out_of}))
    assert rows[-1][{"csv": 5, "brightspace": 2}.get(shape, -1)] == cell
    assert school.get("export_grades").context["form"][f"out_of_{pk}"].value() == (out_of or None)


def test_extra_credit_does_not_make_moodle_refuse_the_file(school):
    student = school.add("Student 1", email="one@example.edu")
    school.post("student_work", school.assignment, student, points=11, comment="x", is_bonus="on")
    assert csv_rows(export(school, "moodle"))[1][-1] == "100"


def test_the_instructor_can_supply_a_heading(school):
    heading = {f"heading_{school.assignment.pk}": "Lab 1 |9"}
    assert csv_rows(export(school, "blackboard", **heading)) == [["Username", "Lab 1 |9"]]


def test_the_plain_file_has_overrides_and_blanks_for_no_work(school):
    student, _ = school.add("=cmd|' /c'!A1"), school.add("Student 2")
    school.post("student_work", school.assignment, student, points=7.5, comment="Seen in class")
    rows = csv_rows(school.get("grades_csv"))
    assert sorted((row[0], row[5]) for row in rows[1:]) == [
        ("'=cmd|' /c'!A1", "7.5"),
        ("Student 2", ""),
    ]


def test_job_histories_list_each_job_with_its_name_inert(school):
    student = school.add("Student 1")
    school.run(student, "one", "=1+1")
    header, *rows = csv_rows(school.get("jobs_csv", assignment=school.assignment.pk))
    jobs = [dict(zip(header, row, strict=True)) for row in rows]
    assert [(job["job_name"], job["state"]) for job in jobs] == [
        ("one", "COMPLETED"),
        ("'=1+1", "COMPLETED"),
    ]


@given(st.text(alphabet='=+-@;,\t\r\n" a1', min_size=2), st.sampled_from(",;\t"))
def test_no_cell_is_a_formula_whichever_separator_the_spreadsheet_expects(text, separator):
    written = io.StringIO(as_csv([["first", text]]), newline="")
    cells = [cell for row in csv.reader(written, delimiter=separator) for cell in row]
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)
