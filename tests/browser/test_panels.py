import json
import re

from playwright.sync_api import expect

from tests.browser.pages import LabPage


def block(page, job):
    return page.locator(f'.chart [data-job="{job}"]')


def test_a_job_in_the_chart_says_why_it_waits_and_then_what_went_wrong(lab):
    job = lab.submit("-N 32 -t 30 batch.slurm")
    expect(block(lab.page, job)).to_have_class(re.compile("waiting own"))
    block(lab.page, job).click()
    details = lab.page.get_by_label(f"Details of job {job}")
    expect(details).to_contain_text("Why is it waiting?")
    expect(lab.page.locator(".block.blocker").first).to_be_visible()
    lab.button("Next job event").click()
    expect(details).to_contain_text("RUNNING")
    lab.button("Next job event").click()
    expect(details).to_contain_text(re.compile("TIMEOUT.*What went wrong.*Time"))


def test_the_table_behind_the_chart_holds_the_whole_queue(lab):
    queue = lab.run("squeue -h -o %i")
    lab.button("Table").click()
    for job in queue:
        expect(lab.page.get_by_role("rowheader", name=job, exact=True)).to_be_visible()
    assert len(queue) > 1


def test_the_map_counts_nodes_as_sinfo_does(lab):
    allocated, idle, _, _ = lab.run("sinfo -h -o %F")[0].split("/")
    expect(lab.tab("Nodes")).to_contain_text(re.compile(f"{idle} idle.*{allocated} full"))


def test_the_graph_shows_a_job_that_can_never_start(lab):
    first = lab.submit("-N 32 batch.slurm")
    second = lab.submit(f"-J next -d afterok:{first} batch.slurm")
    graph = lab.tab("Dependencies")
    expect(graph.locator(".edge")).to_have_text(["afterok"])
    lab.run(f"scancel {first}")
    lab.button("+1 min").click()
    expect(graph.get_by_role("button", name=f"{second} next")).to_contain_text("Can never start")


def test_what_if_changes_nothing_and_rewind_undoes_a_command(lab):
    job = lab.submit("-N 32 -t 60 batch.slurm")
    row = lab.tab("Rewind").get_by_role("row", name="sbatch -N 32 -t 60").first
    row.get_by_role("button", name="What if…").click()
    lab.page.get_by_label("Change the command").fill("sbatch -N 1 -t 5 batch.slurm")
    lab.button("Compare").click()
    original, changed = lab.page.locator(".sketch").all()
    expect(changed).to_contain_text("$ sbatch -N 1 -t 5")
    assert changed.get_by_role("status").inner_text() != original.get_by_role("status").inner_text()
    lab.page.get_by_label("Change the command").fill("sbatch -p nonesuch batch.slurm")
    lab.button("Compare").click()
    expect(changed.get_by_role("status")).to_contain_text("submitted no job")
    lab.page.keyboard.press("Escape")
    assert lab.run("squeue --me -h -o %i,%D") == [f"{job},32"]

    row.get_by_role("button", name="Go back to here").click()
    lab.button("Go back").click()
    lab.shows("sbatch -N 32 -t 60 batch.slurm")
    lab.page.keyboard.press("Control+u")
    assert lab.run("squeue --me -h") == []


def test_a_closed_panel_gets_nothing(lab):
    lab.button("Close the panel").click()
    frames = []
    lab.page.on("websocket", lambda socket: socket.on("framereceived", lambda f: frames.append(f)))
    lab.page.reload()
    LabPage(lab.page).submit("batch.slurm")
    assert frames
    assert not any("panels" in json.loads(frame) for frame in frames)


def test_the_prompt_needs_under_250_kb_of_script(lab, visitor):
    lab.button("Close the panel").click()
    page = visitor(lab.page.url, storage_state=lab.page.context.storage_state())
    LabPage(page).run("true")
    loaded = page.evaluate("performance.getEntriesByType('resource').map((each) => each.toJSON())")
    sent = sum(each["encodedBodySize"] for each in loaded if each["name"].endswith(".js"))
    assert 50_000 < sent < 250_000


def test_staff_watch_and_replay_a_students_text_as_text(demo, lab, visitor):
    markup = "<img src=x onerror=alert(1)>"
    job = lab.submit(f"-J '{markup}' batch.slurm")
    lab.button("Ask for help").click()
    lab.page.get_by_label("What are you stuck on?").fill("the queue")
    lab.button("Raise my hand").click()
    expect(lab.button("Lower my hand")).to_be_visible()

    staff = visitor(demo.links["instructor"])
    staff.get_by_role("link", name="Live Choose the size").click()
    seat = staff.get_by_role("row", name="the queue")
    work = seat.get_by_role("link", name="Student 1").get_attribute("href")
    seat.get_by_role("link", name="Watch").click()
    watching = LabPage(staff)
    watching.shows(f"Submitted batch job {job}")
    expect(watching.tab("Jobs")).to_contain_text(markup)
    expect(watching.button("+1 h")).to_have_count(0)
    watching.input.press_sequentially("touch intruder\n")
    assert lab.run("ls | grep -c intruder") == ["0"]
    lab.button("Lower my hand").click()

    staff.goto(demo.url + work)
    staff.get_by_role("link", name="Replay", exact=True).first.click()
    staff.get_by_role("button", name=f"sbatch -J '{markup}'").click()
    expect(staff.locator(".xterm-rows")).to_contain_text(f"Submitted batch job {job}")
    expect(staff.get_by_label("Job timeline")).to_contain_text(f"{job} {markup}")
    staff.get_by_role("button", name="Previous command").click()
    expect(staff.locator(".xterm-rows")).not_to_contain_text("Submitted")


def test_a_double_click_on_reset_or_rewind_starts_one_attempt(lab):
    def attempt_of(word):
        lab.page.keyboard.press("Control+u")
        lab.run(f"echo {word}")
        row = lab.tab("Rewind").get_by_role("row", name=f"echo {word}")
        return row, int(row.get_by_role("cell").first.inner_text())

    _, first = attempt_of("before-reset")
    lab.button("Reset").dblclick()
    lab.button("Start again").dblclick()
    expect(lab.screen).not_to_contain_text("before-reset")
    row, second = attempt_of("before-rewind")
    row.get_by_role("button", name="Go back to here").dblclick()
    lab.button("Go back").dblclick()
    lab.shows("$ clear; echo before-rewind")
    assert (second, attempt_of("after-rewind")[1]) == (first + 1, first + 2)
