"""Time `sinfo` and `sbatch` in a student's lab on 10,000 nodes of 64 cores with 5,000 jobs.

    python -m benchmarks.large_lab [--rounds 20] [--no-browser]

First inside the lab, in CPU time. Then in headless Chromium on `batchlab serve`, from the Enter key
to the next drawn prompt. The clock moves a minute before each round, so no plan can be reused.
`true` shows what the machine itself adds.
"""

import argparse
import json
import shutil
import statistics
import tempfile
import time
from random import Random

from playwright.sync_api import sync_playwright

from benchmarks.classroom.usage import cpu_seconds, megabytes
from simcore.exercises import draw_variant, load_exercise, open_lab
from simcore.lab.driving import printed, type_lines
from tests.browser.pages import LabPage
from tests.stack import Stack, evaluate

COMMANDS = {"sinfo": "sinfo", "sbatch": "sbatch -N 2 -t 60 --wrap 'sleep 600'", "true": "true"}
COUNT = "squeue -h -o %T | sort | uniq -c"
CLUSTER = """SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=2048
NodeName=node[00001-10000] Sockets=2 CoresPerSocket=32 RealMemory=262144
PartitionName=batch Nodes=ALL Default=YES MaxTime=2-00:00:00
"""
SEED = """
def seed_large(files):
    from django.urls import reverse
    course, _, (member,) = make_course(1)
    version = ExerciseVersion.objects.store("large", {k: v.encode() for k, v in files.items()})
    sandbox = course.assignments.create(version=version, title=version.title, kind="sandbox")
    return cookie_of(member.user), reverse("lab", args=[course.pk, sandbox.pk])
"""
STOPWATCH = """addEventListener("keydown", ({key}) => {
    if (key === "Enter") { window.pressed = performance.now(); window.took = undefined; }
}, true);
new MutationObserver(() => {
    const drawn = document.querySelector(".xterm-rows")?.textContent.trimEnd();
    if (drawn?.endsWith("]$")) window.took ??= performance.now() - window.pressed;
}).observe(document, {childList: true, subtree: true})"""


def exercise_files():
    """Whole nodes, and a fifth that share one. Six hours of turnover leave 5,000 jobs."""
    random, jobs = Random(1), []
    for _ in range(700):
        limit = random.randint(2, 24) * 3600
        size = {"nodes": random.choice([1, 1, 2, 2, 4, 4, 8, 16])}
        if random.random() < 0.2:
            size = {"cpus_per_node": random.choice([4, 16, 32])}
        run = random.randint(60, limit)
        jobs.append({"at": "-6h", "count": 10, "limit": limit, "run": run, **size})
    definition = {"title": "Ten thousand nodes", "cluster": "slurm.conf", "load": {"jobs": jobs}}
    return {"exercise.yaml": json.dumps(definition), "slurm.conf": CLUSTER, "lesson.md": "Large."}


def report(title, times):
    for name, taken in times.items():
        high = statistics.quantiles(taken, n=20, method="inclusive")[-1]
        print(f"{title}, {name}: median {statistics.median(taken):.0f} ms, p95 {high:.0f} ms")


def in_the_lab(rounds):
    exercise = load_exercise({name: text.encode() for name, text in exercise_files().items()})
    variant, began = draw_variant(exercise, 0), time.process_time()
    lab, _ = open_lab(exercise, variant, "student")
    print(f"opened in {time.process_time() - began:.1f} s of CPU time")
    print("jobs:", *printed(type_lines(lab, COUNT)).split())
    times = {name: [] for name in COMMANDS}
    for _ in range(rounds):
        type_lines(lab, "sleep 60")
        for name, line in COMMANDS.items():
            began = time.process_time()
            type_lines(lab, line)
            times[name].append(1000 * (time.process_time() - began))
    report("CPU time in the lab", times)


def time_in(lab, line):
    lab.input.focus()
    lab.page.keyboard.insert_text(line)
    while not lab.rows()[-1].endswith(line):
        time.sleep(0.01)
    lab.page.keyboard.press("Enter")
    time.sleep(0.3)  # so that polling does not compete with what is timed
    while not (took := lab.page.evaluate("window.took")):
        time.sleep(0.1)
    return took


def in_the_browser(rounds):
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack("embedded", folder) as stack,
        sync_playwright() as playwright,
    ):
        cookie, path = evaluate(stack.manage, f"seed_large({exercise_files()!r})", SEED)
        context = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_context()
        name, _, value = cookie.partition("=")
        context.add_cookies([{"name": name, "value": value, "url": stack.url}])
        context.add_init_script(STOPWATCH)
        page = context.new_page()
        page.goto(stack.url + path, timeout=120_000)
        page.locator(".xterm-rows", has_text="]$").wait_for(timeout=120_000)
        lab = LabPage(page)
        lab.button("Close the tour").click()
        inspector = context.new_cdp_session(page)
        inspector.send("Performance.enable", {"timeDomain": "threadTicks"})

        def cpu_times():
            metrics = inspector.send("Performance.getMetrics")["metrics"]
            drawing = next(each["value"] for each in metrics if each["name"] == "TaskDuration")
            return sum(cpu_seconds(stack).values()), drawing

        waits, server, drawing = ({name: [] for name in COMMANDS} for _ in range(3))
        for _ in range(rounds):
            time_in(lab, "sleep 60")
            for name, line in COMMANDS.items():
                before = cpu_times()
                waits[name].append(time_in(lab, line))
                for times, then, now in zip((server, drawing), before, cpu_times(), strict=True):
                    times[name].append(1000 * (now - then))
        report("Enter to prompt", waits)
        report("CPU time of the server", server)
        report("CPU time of the page, with the typing", drawing)
        print(f"memory of the server: {sum(megabytes(stack).values()):.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--no-browser", action="store_true")
    options = parser.parse_args()
    in_the_lab(options.rounds)
    if not options.no_browser:
        in_the_browser(options.rounds)


if __name__ == "__main__":
    main()
