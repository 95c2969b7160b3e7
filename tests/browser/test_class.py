"""One class from the first start to a grade, and through a crash, on both stacks."""

import csv
import math
import re

import pytest
from playwright.sync_api import expect

from tests.browser.pages import LabPage
from tests.stack import Stack

HALF_WAY = "for part in 1 2 3 4; do echo part $part; sleep 600; done"


def create_account(page, name, button="Create account"):
    page.get_by_label("Your name").fill(name)
    page.get_by_label("Password").fill("a long walk by the racks")
    page.get_by_role("button", name=button).click()
    return page


def open_course(stack, visitor):
    """Gives the instructor's page and the join link."""
    administrator = create_account(visitor(stack.links["administrator"]), "administrator")
    administrator.get_by_role("button", name="Create invitation").click()
    invitation = administrator.get_by_label("Invitation link").input_value()
    expect(visitor(stack.links["administrator"]).get_by_label("Password")).to_have_count(0)

    page = create_account(visitor(invitation), "instructor")
    page.get_by_role("link", name="New course").click()
    page.get_by_label("Title").fill("Clusters")
    page.get_by_role("button", name="Create course").click()
    page.get_by_role("link", name="Assign an exercise").click()
    page.get_by_role("link", name="Assign Choose the size").click()
    page.get_by_role("button", name="Assign").click()
    return page, page.get_by_label("Join link").input_value()


def outrun_a_limit(lab):
    lab.edit("batch.slurm")
    lab.page.get_by_role("textbox", name="Nodes").fill("4")
    lab.save_and_close()
    job = lab.submit("batch.slurm")
    assert lab.run(f"squeue -h -j {job} -o '%T %D'") == ["PENDING 4"]
    assert "Access/permission denied" in " ".join(lab.run("scancel 1"))
    spare = lab.submit("batch.slurm")
    assert lab.run(f"scancel {spare}; squeue --me -h -o %i") == [job]

    lab.button("Next job event").click()
    expect(lab.notices).to_contain_text(f"Job {job} started")
    lab.button("+1 h").click()
    lab.button("+10 min").click()
    expect(lab.notices).to_contain_text(re.compile(f"Job {job} ended .* TIMEOUT"))
    assert "DUE TO TIME LIMIT" in "".join(lab.run(f"cat slurm-{job}.out"))
    (ended,) = lab.run(f"sacct -XnP -j {job} -o end")
    assert lab.run(f"date -r slurm-{job}.out +%FT%R") == [ended[:-3]]
    assert lab.run("date +%FT%R") != [ended[:-3]]


def finish_the_program(lab):
    """Asks the scheduler about each size, as the lesson says, and submits the best."""
    hours = int(re.search(r"2 \+ (\d+)/n", "".join(lab.run("cat README")))[1])
    ends = {}
    for nodes in range(1, 9):
        minutes = math.ceil(120 + 60 * hours / nodes)
        request = f"-N {nodes} -t {minutes} batch.slurm"
        start = re.search(r"start at (\S+)", lab.run(f"sbatch --test-only {request}")[0])[1]
        ends[request] = int(*lab.run(f"date -d {start} +%s")) + 60 * minutes
    job = lab.submit(min(ends, key=ends.get))
    lab.button("Next job event").click()
    lab.button("Next job event").click()
    expect(lab.notices).to_contain_text(re.compile(f"Job {job} ended .* COMPLETED"))
    return job


def inject_a_burst(instructor, lab):
    queued = int(*lab.run("squeue -h | wc -l"))
    instructor.get_by_role("link", name="Live class").click()
    expect(instructor.get_by_role("row", name="Student 1")).to_contain_text("Online")
    instructor.get_by_role("button", name="Inject now").click()
    expect(lab.notices).to_contain_text("A burst of load")
    assert int(*lab.run("squeue -h | wc -l")) > queued
    expect(instructor.get_by_text("1 of 1 delivered")).to_be_visible()


def download_grades(instructor):
    instructor.get_by_role("link", name="Grades").click()
    with instructor.expect_download() as download:
        instructor.get_by_role("link", name="CSV").click()
    return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))


@pytest.mark.parametrize("kind", ["embedded", "real"])
def test_a_class_runs_from_the_first_start_to_a_grade_and_survives_a_crash(kind, tmp_path, visitor):
    with Stack(kind, tmp_path) as stack:
        instructor, join_link = open_course(stack, visitor)

        lab = LabPage(create_account(visitor(join_link), "Student 1", "Join the course"))
        expect(lab.page.get_by_role("tabpanel", name="Lesson")).to_contain_text("turnaround")
        assert set(lab.run("ls -1")) == {"README", "batch.slurm", "myprogram"}

        outrun_a_limit(lab)
        expect(lab.tab("Checks")).to_contain_text("You have submitted 2 jobs")
        lab.reset()
        job = finish_the_program(lab)
        expect(lab.tab("Checks")).to_contain_text(f"Job {job} ran myprogram")
        expect(lab.page.locator("#points")).to_have_text("4 of 4 points")

        job = lab.submit(f"-N 1 -t 45 --wrap '{HALF_WAY}'")
        lab.enter(f"until [ -s slurm-{job}.out ]; do sleep 60; done; sleep 600")
        lab.button("Skip until done").click()
        assert lab.run(f"cat slurm-{job}.out") == ["part 1", "part 2"]

        inject_a_burst(instructor, lab)
        (row,) = download_grades(instructor)
        assert (row["Name"], float(row["Choose the size (of 4)"])) == ("Student 1", 4)

        state = "date; squeue | md5sum; ls -l | md5sum"
        before, clock, scrollback = lab.run(state), lab.clock.inner_text(), lab.rows()
        address, cookies = lab.page.url, lab.page.context.storage_state()
        lab.page.context.close()
        stack.kill_all()
        stack.start()

        lab = LabPage(visitor(address, storage_state=cookies))
        lab.shows(before[0])
        assert (lab.clock.inner_text(), lab.rows()) == (clock, scrollback)
        assert lab.run(state) == before
        assert lab.run("history | grep -c 'scance[l]\\|--wra[p]'") == ["1"]
        lab.button("+1 h").click()
        assert lab.run(f"cat slurm-{job}.out") == [f"part {n}" for n in (1, 2, 3, 4)]

        # What is typed into an open page while the server is down runs once when it is back.
        stack.kill_all()
        expect(lab.connection).to_have_text("Reconnecting")
        lab.enter("echo once >> typed")
        stack.start()
        assert lab.run("cat typed") == ["once"]
