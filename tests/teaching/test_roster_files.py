import io
import json
import subprocess
import sys

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from classroom.rosters.reading.roster import read_roster
from simcore.errors import InputError

ROWS = [
    ["Last name", "First name", "ID number", "Email address"],
    ["Übung", "Zoë", "0012", "one@example.edu"],
    ["Two, Jr.", "Student", "0013", "Two@Example.edu"],
]
PEOPLE = [
    ("Zoë Übung", "0012", "one@example.edu"),
    ("Student Two, Jr.", "0013", "Two@Example.edu"),
]


def read(text, encoding="utf-8"):
    return read_roster(text.encode(encoding))


def people(roster):
    assert roster.problems == []
    return [(person.name, person.student_id, person.email) for person in roster.people]


def keys(text):
    roster = read(text)
    assert roster.problems == []
    return [person.key for person in roster.people]


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def test_real_exports_give_the_expected_students(shared):
    folder = shared / "wild" / "rosters"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        roster = read_roster((folder / name).read_bytes())
        assert (sorted(p.key for p in roster.people), roster.problems) == (expected, []), name


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_the_way_a_file_is_saved_changes_nothing(encoding, separator, line_end):
    rows = [["Class list"], [], *ROWS[:2], [""] * 4, ROWS[2]]
    text = line_end.join(separator.join(f'"{cell}"' for cell in row) for row in rows)
    assert people(read(text, encoding)) == PEOPLE


@pytest.mark.parametrize(
    ("name", "code_page"),
    [
        ("Żółć Černý", "cp1250"),
        ("Zoë Übung", "mac_roman"),
        ("学生 一", "cp932"),
        ("Öğrenci", "cp1254"),
    ],
)
def test_a_code_page_can_be_named_and_does_not_spoil_unicode(name, code_page):
    for encoding in (code_page, "utf-8", "utf-16"):
        roster = read_roster(f"Name,Email\n{name},a@x.edu".encode(encoding), code_page)
        assert (roster.people[0].name, roster.guessed_code_page) == (name, "")


def test_a_guessed_code_page_is_reported():
    assert read("Name,Email\nСтудент Один,a@x.edu", "cp1251").guessed_code_page == "cp1252"


@pytest.mark.parametrize("name", ["Zoë", "Студент", "学生", "Sinh Viên Một", "Student 👩‍🎨 ✅"])
def test_utf_8_is_not_taken_for_a_code_page(name):
    assert read(f"Name,Email\n{name},a@x.edu").people[0].name == name


@pytest.mark.parametrize(
    "header",
    [
        "Cognome,Nome,Codice identificativo,Indirizzo email",
        "Sobrenome,Nome,Número de identificação,Endereço de email",
        "Nazwisko,Imię,Numer ID,Adres e-mail",
        "Фамилия,Имя,Индивидуальный номер,Адрес электронной почты",
        "姓,名,IDナンバー,メールアドレス",
    ],
)
def test_translated_headings_keep_names_and_ids(header):
    assert people(read(f"{header}\n{','.join(ROWS[1])}")) == PEOPLE[:1]


def test_cells_without_a_header_keep_their_order_in_a_name():
    roster = read("Student,One,a@x.edu\nTwo, Student <b@x.edu>")
    assert [person.name for person in roster.people] == ["Student One", "Student Two"]


def test_a_workbook_keeps_the_zeros_that_it_shows():
    book = workbook([["Title"], ROWS[0], ["Übung\xa0", "Zoë", 12, "one@example.edu"]])
    book.worksheets[0]["C3"].number_format = "0000"
    assert people(read_roster(saved(book))) == PEOPLE[:1]


def test_every_sheet_with_students_is_read():
    book = workbook([["Notes"]], ROWS[:2], [ROWS[0], ROWS[2]])
    assert people(read_roster(saved(book))) == PEOPLE


def test_peoplesofts_web_page_is_a_table():
    page = """<html><table><tr><th>ID</th><th>Name</th><th>Program and Plan</th>
        <th>Email Address</th></tr><tr><td>0012</td><td>&Uuml;bung,Zo&euml;</td>
        <td>Undergraduate -<br>Physics</td><td><a href="x">one@example.edu</a></td></tr></table>"""
    assert people(read(page)) == PEOPLE[:1]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        pytest.param(
            "Last Name,First Name,Email Address,Lab 1\nDate,,,1 Sep\nPoints,,,10\nA,B,a@x.edu,9",
            ["a@x.edu"],
            id="Google Classroom",
        ),
        pytest.param(
            '"Timestamp","Username","Partner"\n"1","a@x.edu","c@x.edu"\n"2","A@x.edu","d@x.edu"',
            ["a@x.edu"],
            id="Google Forms",
        ),
        pytest.param(
            "Timestamp,What is your university e-mail?\n1,a@x.edu", ["a@x.edu"], id="a question"
        ),
        pytest.param(
            "LastName;FirstName;ID;SIS Login ID;Section;Lab (1)\n    Points Possible;;;;;10,00\n"
            f"A;B;7;Ab1;S1;8,00\nStudent;Test;9;{'f' * 40};S1;",
            ["ab1"],
            id="Canvas",
        ),
        pytest.param(
            "Last Name\tUsername\nA\tab1\nT\tteacher_PreviewUser", ["ab1"], id="Blackboard"
        ),
        pytest.param(
            "OrgDefinedId,Username,End-of-Line Indicator\n#01,#ab1,#", ["ab1"], id="Brightspace"
        ),
        pytest.param(
            "Name,Email,Role\nA,a@x.edu,Student\nB,b@x.edu,TA\nC,c@x.edu,Non-editing teacher",
            ["a@x.edu"],
            id="staff",
        ),
        pytest.param(
            "Name,Registration Status,Email\nA,**Registered**,a@x.edu\nB,Dropped,b@x.edu",
            ["a@x.edu"],
            id="dropped",
        ),
        pytest.param(
            "Name,Advisor Email,Student Email\nA,t@x.edu,a@x.edu\nTotal: 1",
            ["a@x.edu"],
            id="another person's address",
        ),
        pytest.param(
            "Email:,t@x.edu\n\nName,Email\nA,a@x.edu", ["a@x.edu"], id="an address in the title"
        ),
        pytest.param(
            "a@x.edu\nb@x.edu, c@x.edu d@x.edu", [f"{c}@x.edu" for c in "abcd"], id="bare"
        ),
        pytest.param(
            "To: A, B <a@x.edu>; 'o'b@x.edu'; <mailto:c@x.edu>",
            ["a@x.edu", "o'b@x.edu", "c@x.edu"],
            id="Outlook",
        ),
        pytest.param(
            "Timestamp,Username,Whose e-mail should we copy?\n1,a@x.edu,c@x.edu",
            ["a@x.edu"],
            id="an address in an answer",
        ),
        pytest.param(
            "Student;ID;SIS-Anmelde-ID;Abschnitt\n  Mögliche Punkte;;;\nA, B;7;ab1;S1",
            ["ab1"],
            id="Canvas in German",
        ),
        pytest.param("|Name|Email|\n|--|--|\n|A|a@x.edu|", ["a@x.edu"], id="Markdown"),
        pytest.param("A,B,a@x.edu\nC,D,c@x.edu", ["a@x.edu", "c@x.edu"], id="no header"),
    ],
)
def test_only_students_are_taken(text, expected):
    assert keys(text) == expected


def test_canvas_ids_keep_their_spelling_and_their_meaning():
    roster = read('Student,ID,SIS User ID,SIS Login ID,Section,Lab (4)\n"A, B",7,001,Ab1,X and Y,')
    [person] = roster.people
    assert (person.canvas_id, person.student_id, person.login) == ("7", "001", "Ab1")
    assert (person.name, person.sections, roster.grade_columns) == ("B A", ["X", "Y"], ["Lab (4)"])


def test_every_bad_row_is_named_at_once():
    roster = read("Name,Email,SID\nA,a@x,1\nB,b@x.edu,2\nC,,3\nD,d@x.edu,1.2E+11\nE,b@x.edu,5")
    assert [person.key for person in roster.people] == ["b@x.edu"]
    assert roster.problems[0] == "row 2, column “Email”: “a@x” is not an e-mail address"
    assert [problem[:5] for problem in roster.problems] == ["row 2", "row 4", "row 5", "row 6"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"Student Name,ID,Registration Status\nA,1,Registered", "no column holds an e-mail"),
        (b"", "no students found"),
        (b'Name,Email,Note\nA,a@x.edu,"5 inch\nB,b@x.edu,\n', "quotation mark"),
        (b"PK\x03\x04junk", "not a readable .xlsx"),
        (b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
        (b"Email\n" + b"a@x.edu\n" * 20_001, "more than 20,000 rows"),
        (b"Email\na@x.edu" + b"\n" * 30_000 + b"b@x.edu", "more than 20,000 rows"),
    ],
    ids=range(7),
)
def test_an_unreadable_file_gets_its_cause(content, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(content)


@given(st.lists(st.sampled_from([*',;"\t\n<>@ ', "Email", "Name", "a@x.edu", "ü", "\0"])))
def test_any_text_gives_distinct_students_or_a_message(pieces):
    try:
        roster = read("".join(pieces))
    except InputError:
        return
    found = [person.key for person in roster.people]
    assert all(found)
    assert len(set(found)) == len(found)


def test_the_command_prints_json_and_touches_no_database(tmp_path):
    (tmp_path / "list.csv").write_text("Name,Email,SID\nStudent 1,One@example.edu,007")
    command = [sys.executable, "-m", "classroom.entry", "roster", "list.csv", "--json"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout
    assert json.loads(printed) == [
        {"email": "one@example.edu", "login": "", "name": "Student 1", "student_id": "007"}
    ]
    assert [path.name for path in tmp_path.iterdir()] == ["list.csv"]


@pytest.mark.parametrize(
    "footer",
    [["Total students: 9"], ["Total students:", "9"], ["9 students"], ["Printed 2 Jan 2027, p. 1"]],
)
@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize("last", ["Email address", "Username"])
def test_a_footer_in_any_column_is_skipped(footer, column, last):
    rows = [[*ROWS[0][:3], last, "Notes"], *ROWS[1:], [*[""] * column, *footer]]
    roster = read("\n".join(",".join(f'"{cell}"' for cell in row) for row in rows))
    assert (people(roster), len(roster.skipped)) == (PEOPLE, 1)
