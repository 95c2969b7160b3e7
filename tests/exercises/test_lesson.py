import pytest

from simcore.cli import shell
from simcore.datafiles import FileError
from simcore.exercises import (
    attempt_script,
    collect_evidence,
    draw_variant,
    ending_html,
    load_exercise,
    open_lab,
    prove_exercise,
    starter_exercise,
)
from simcore.exercises.markup import MARKDOWN
from simcore.lab.driving import play


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("$a_1 * b_2$.", "<msub><mi>a</mi><mn>1</mn></msub>"),
        ("$$\n\\frac{1}{n}\n$$", 'display="block"><mrow><mfrac>'),
        ("$a < b$", "<mo>&lt;</mo>"),
        ("> [!TIP]\n> Look.", '<div class="call-out tip">\n<p class="box-title">Tip</p><p>Look.'),
        ("> [!details] Why `ls`?\n>\n> So.", "Why <code>ls</code>?</summary><p>So.</p>\n</det"),
        ("> [!CHECK] one, two", '<div data-checks="one two"></div>'),
        ("> [!NOTE]\n> > quoted", "<p>quoted</p>\n</blockquote>\n</div>"),
    ],
)
def test_markup(text, html):
    assert html in MARKDOWN.render(text)


@pytest.mark.parametrize(
    "text",
    ["$5 to $10", "$HOME/$USER", "$A:${B}", "US$5 or 6$", "$ ls $", "$x^$", r"$\def\a{\a\a}\a$"],
)
def test_dollars_that_are_not_tex_stay_as_typed(text):
    assert MARKDOWN.render(text) == f"<p>{text}</p>\n"


def test_markup_in_tex_stays_text():
    html = MARKDOWN.render(r"$\text{<img src=x>} \href{javascript:x}{y} \style{color:red}{z}$")
    assert "<math" in html
    assert not any(text in html for text in ("<img", "href=", "style="))


@pytest.mark.parametrize("slots", ["nonesuch", "finished finished"])
def test_a_lesson_places_each_of_its_own_checks_once(slots):
    with pytest.raises(FileError, match=r"lesson.md:3: \w+ is not a check"):
        load_exercise(starter_exercise() | {"lesson.md": f"Go.\n\n> [!CHECK] {slots}".encode()})


def test_the_ending_quotes_the_students_jobs_and_is_proven():
    exercise = load_exercise(starter_exercise() | {"ending.md": b"Job {{ done.job }} ran."})
    variant = draw_variant(exercise, 0)
    lab, _ = open_lab(exercise, variant, "student")
    list(play(lab, attempt_script(exercise, variant)))
    evidence = collect_evidence(exercise, variant, lab)
    job = evidence.records["jobs"][-1]["id"]
    assert ending_html(exercise, variant, evidence) == f"<p>Job {job} ran.</p>\n"
    with pytest.raises(FileError, match=r"ending.md:1: .*no field jib"):
        prove_exercise(load_exercise(starter_exercise() | {"ending.md": b"{{ done.jib }}"}), 1)


def test_the_shell_opens_an_exercise_whose_proof_fails(tmp_path, capfd):
    for name, content in (starter_exercise() | {"solution.sh": b"true"}).items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert shell.main(["--exercise", str(tmp_path), "-c", "ls"]) == 0
    printed = capfd.readouterr()
    assert "batch.slurm" in printed.out
    assert "fails its proof: solution.sh: misses the check finished" in printed.err
