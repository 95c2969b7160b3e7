"""axe's WCAG 2.2 AA rules, in both themes, on every page that links lead to."""

from urllib.parse import urlsplit

from django.urls import resolve
from playwright.sync_api import expect

from tests.stack import ROOT

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"
CHECK = """async () => {
    await Promise.all(document.getAnimations().map((animation) => animation.finished));
    const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
    const {violations} = await axe.run({runOnly, preload: false, resultTypes: ["violations"]});
    return violations.flatMap(({id, nodes}) => nodes.map(({html}) => `${id}: ${html}`));
}"""
LINKS = "links => links.map((link) => link.href)"


def violations(page, name):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = []
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme, reduced_motion="reduce")
        found += [f"{name}, {theme}: {violation[:250]}" for violation in page.evaluate(CHECK)]
    return found


def pages_from(page, *starts):
    """Show one page of each kind that can be reached by links, and give its route's name."""
    waiting, seen = [page.url, *starts], set()
    site = urlsplit(page.url).netloc
    while waiting:
        url = waiting.pop(0)
        name = resolve(urlsplit(url).path).view_name if urlsplit(url).netloc == site else None
        if name is None or name in seen:
            continue
        seen.add(name)
        response = page.request.get(url)
        assert response.ok, url
        if response.headers["content-type"].startswith("text/html"):
            page.goto(url, wait_until="networkidle" if name in ("watch", "replay") else "load")
            waiting += page.locator("a[href]").evaluate_all(LINKS)
            yield name


def audit(page, *starts):
    found = {name: violations(page, name) for name in pages_from(page, *starts)}
    assert "\n".join(line for lines in found.values() for line in lines) == ""
    return set(found)


def test_staff_pages(demo, visitor):
    covered = audit(visitor(demo.links["instructor"]))
    assert covered >= {"gradebook", "live", "people", "catalogue", "watch", "replay", "join_links"}
    assert covered >= {"follow_path", "timetable", "arrange", "prerequisites", "live_assignment"}


def test_student_pages(demo, visitor):
    assert audit(visitor(demo.links["scheduling"])) >= {"home", "course", "lab", "my_grade"}


def test_pages_before_signing_in(demo, visitor):
    join = visitor(demo.links["instructor"]).get_by_label("Join link").input_value()
    assert audit(visitor(join)) >= {"join", "account_login", "enter_code"}


def test_every_part_of_the_lab_page(lab):
    page, found = lab.page, []
    first = lab.submit("-N 32 -t 5 batch.slurm")
    lab.submit(f"-d afterok:{first} batch.slurm")
    for tab in ("Checks", "Schedule", "Nodes", "Jobs", "Dependencies", "Rewind"):
        expect(lab.tab(tab).locator("svg, table, li").first).to_be_visible()
        found += violations(page, tab)

    lab.button("What if…").first.click()
    expect(page.get_by_text("With the change")).to_be_visible()
    found += violations(page, "what-if")
    page.keyboard.press("Escape")

    lab.tab("Jobs").get_by_role("button", name=first, exact=True).click()
    expect(page.get_by_text("Why is it waiting?")).to_be_visible()
    found += violations(page, "details")

    lab.run("echo '#SBATCH -N 2' >> batch.slurm")
    lab.edit("batch.slurm")
    expect(page.get_by_label("What sbatch would misread")).to_be_visible()
    found += violations(page, "editor")

    for dialog in ("Ask for help", "Reset"):
        lab.button(dialog).click()
        found += violations(page, dialog)
        page.keyboard.press("Escape")
    page.get_by_text("View", exact=True).click()
    page.get_by_label("Screen reader mode").check()
    found += violations(page, "menu")
    assert "\n".join(found) == ""
