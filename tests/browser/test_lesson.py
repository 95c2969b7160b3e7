import re

from playwright.sync_api import expect

from tests.browser.pages import LabPage


def open_exercise(page, title):
    page.get_by_role("link", name="batchlab").click()
    page.get_by_role("link", name=title, exact=True).click()
    return LabPage(page)


def test_hints_unlock_and_an_answer_ticks_its_check(lab):
    lab = open_exercise(lab.page, "Meet the cluster")
    (cores,) = lab.run("sinfo -h -o %c")
    check = lab.tab("Checks").get_by_role("listitem").filter(has_text="cores of a compute node")
    check.get_by_role("button", name="Show a hint").click()
    expect(check.locator(".alert")).to_have_count(1)

    question = lab.page.locator("form", has_text="How many CPU cores")
    question.get_by_role("textbox").fill("1000")
    question.get_by_role("textbox").press("Enter")
    expect(question).to_contain_text("You answered 1000. 2 tries left.")
    expect(question.get_by_role("textbox")).to_be_focused()
    expect(check.get_by_role("img")).to_have_accessible_name("Not yet")
    question.get_by_role("textbox").fill(cores)
    question.get_by_role("button").click()
    expect(check.get_by_role("img")).to_have_accessible_name("Passed")


def test_the_tour_leaves_the_terminal_free_and_comes_once(demo, visitor):
    lab = LabPage(visitor(demo.links["student"]))
    tour = lab.page.get_by_role("region", name="Tour")
    expect(lab.input).to_be_focused()
    card, terminal = tour.bounding_box(), lab.screen.bounding_box()
    assert card["x"] + card["width"] <= terminal["x"]
    for _ in range(3):
        lab.button("Next tip").click()
    lab.button("Done").click()
    lab.page.reload()
    LabPage(lab.page)
    expect(tour).to_have_count(0)


def test_the_chosen_theme_holds_on_the_next_page(lab):
    lab.button("Dark theme").click()
    lab.page.get_by_role("link", name="batchlab").click()
    expect(lab.page.locator("html")).to_have_css("color-scheme", "dark")


def test_without_the_schedule_a_student_still_sees_their_own_jobs(demo, lab, visitor):
    title = "The queue and turnaround"
    staff = visitor(demo.links["instructor"])
    staff.get_by_role("link", name="Exercises").click()
    staff.get_by_role("link", name=f"Assign {title}").click()
    staff.get_by_role("button", name="Assign").click()

    lab = open_exercise(lab.page, title)
    job = lab.submit("-t 5 --wrap 'sleep 60'")
    lab.page.reload()
    expect(lab.page.get_by_role("tab", name=re.compile("Schedule|Dependencies"))).to_have_count(0)
    expect(lab.tab("Jobs").get_by_role("rowheader")).to_have_text([job])


def test_the_lab_says_when_work_is_late_and_when_it_earns_nothing(demo, lab):
    def move_to_the_past(date):
        assignment = "Course.objects.get().assignments.filter(title='Time limits are enforced')"
        demo.evaluate(f"{assignment}.update({date}='2020-01-01T00:00Z', late_penalty=1)")

    lesson = lab.page.get_by_role("tabpanel", name="Lesson")
    move_to_the_past("due_at")
    open_exercise(lab.page, "Time limits are enforced")
    expect(lesson).to_contain_text("The due time has passed: new work loses 100 per cent.")
    move_to_the_past("closes_at")
    lab.page.reload()
    expect(lesson).to_contain_text("You can practise, but it earns no marks.")
