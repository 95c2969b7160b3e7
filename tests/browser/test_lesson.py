import re

from playwright.sync_api import expect

from tests.browser.pages import LabPage, overlap


def assigned(demo, visitor, lab, title):
    staff = visitor(demo.links["instructor"])
    staff.get_by_role("link", name="Exercises").click()
    staff.get_by_role("link", name=f"Assign {title}").click()
    staff.get_by_role("button", name="Assign").click()
    return lab.open_exercise(title)


def test_hints_unlock_and_an_answer_ticks_its_check(lab):
    lab = lab.open_exercise("Meet the cluster")
    (cores,) = lab.run("sinfo -h -o %c")
    check = lab.tab("Checks").get_by_role("listitem").filter(has_text="cores of a compute node")
    check.get_by_role("button", name="Show a hint").dblclick()
    expect(check.locator(".alert")).to_have_count(1)

    question = lab.tab("Checks").locator("form", has_text="How many CPU cores")
    question.get_by_role("textbox").fill("1" * 300)
    question.get_by_role("textbox").press("Enter")
    expect(question).to_contain_text(re.compile("3 tries left.*at most 200 characters"))
    question.get_by_role("textbox").fill("1000")
    question.get_by_role("textbox").press("Enter")
    expect(question).to_contain_text("You answered 1000. 2 tries left.")
    expect(question.get_by_role("textbox")).to_be_focused()
    expect(check.get_by_role("img")).to_have_accessible_name("Not yet")
    question.get_by_role("textbox").fill(cores)
    question.get_by_role("button").dblclick()
    expect(question).to_contain_text(f"You answered {cores}. 1 try left.")
    expect(check.get_by_role("img")).to_have_accessible_name("Passed")


def test_the_tour_covers_nothing_and_comes_once(demo, visitor):
    lab = LabPage(visitor(demo.links["scheduling"]))
    tour = lab.page.get_by_role("region", name="Tour")
    expect(lab.input).to_be_focused()
    assert not overlap(tour, lab.screen)
    assert not overlap(tour, lab.page.get_by_role("tabpanel", name="Lesson"))
    for _ in range(3):
        lab.button("Next tip").click()
    lab.button("Done").press("Enter")
    expect(lab.input).to_be_focused()
    lab.page.reload()
    LabPage(lab.page)
    expect(tour).to_have_count(0)


def test_the_chosen_theme_holds_on_the_next_page(lab):
    lab.button("Dark theme").click()
    lab.page.get_by_role("link", name="batchlab").click()
    expect(lab.page.locator("html")).to_have_css("color-scheme", "dark")


def test_without_the_schedule_a_student_still_sees_their_own_jobs(demo, lab, visitor):
    lab = assigned(demo, visitor, lab, "The queue and turnaround")
    job = lab.submit("-t 5 --wrap 'sleep 60'")
    lab.page.reload()
    expect(lab.page.get_by_role("tab", name=re.compile("Schedule|Dependencies"))).to_have_count(0)
    expect(lab.tab("Jobs").get_by_role("rowheader")).to_have_text([job])


def test_the_lab_says_when_work_is_late_and_when_it_earns_nothing(demo, lab):
    def move_to_the_past(date):
        assignment = "Course.objects.earliest('pk').assignments.filter(title__contains='Time lim')"
        demo.evaluate(f"{assignment}.update({date}='2020-01-01T00:00Z', late_penalty=1)")

    lesson = lab.page.get_by_role("tabpanel", name="Lesson")
    move_to_the_past("due_at")
    lab.open_exercise("Time limits are enforced")
    expect(lesson).to_contain_text("The due time has passed: new work loses 100 per cent.")
    move_to_the_past("closes_at")
    lab.page.reload()
    expect(lesson).to_contain_text("You can practise, but it earns no marks.")


def test_a_multiple_choice_question_shows_its_choices(demo, lab, visitor):
    lab = assigned(demo, visitor, lab, "Amdahl's law")
    question = lab.tab("Checks").locator("form:has([type=radio])")
    expect(question.locator("label")).to_have_text(["1", "2", "4", "8"])
    question.get_by_role("radio", name="4").check()
    question.get_by_role("button", name="Answer").click()
    expect(question).to_contain_text("You answered 4.")


def test_an_archived_lab_offers_nothing_that_writes(demo, lab):
    lab = lab.open_exercise("Meet the cluster")
    lab.run("echo mine > notes")
    demo.evaluate("Course.objects.update(archived=True)")
    try:
        lab.page.reload()
        expect(lab.page.get_by_text("This lab is closed.")).to_be_visible()
        expect(lab.page.locator(".command")).to_have_count(0)
        expect(lab.tab("Checks")).to_contain_text("This question is closed.")
        lab.tab("Files").get_by_role("button", name="notes").click()
        expect(lab.page.get_by_text("Read-only")).to_be_visible()
        writing = re.compile(r"Reset|help|hint|Answer|Save|Upload|New file|\+1|Next job|Go back")
        expect(lab.page.get_by_role("button", name=writing)).to_have_count(0)
        expect(lab.tab("Rewind")).to_contain_text("echo mine")
        expect(lab.page.get_by_role("button", name=writing)).to_have_count(0)
    finally:
        demo.evaluate("Course.objects.update(archived=False)")


def test_saving_source_has_it_built_and_tried(demo, lab, visitor):
    def replace_line(old, new):
        lab.run(f"sed -i 's/{old}/{new}/' walk.c")

    lab = assigned(demo, visitor, lab, "Mend a data race")
    checks = lab.tab("Checks")
    expect(checks).to_contain_text("You have not changed walk.c yet.")
    replace_line("int distance, bin;", r"&\n#pragma omp parallel for")
    expect(checks).to_contain_text("Two threads race, at walk.c:")
    replace_line("parallel for", "& private(distance, bin) reduction(+ : total, counts[:BINS])")
    expect(checks.get_by_role("img", name="Passed")).to_have_count(2)


def test_a_lesson_ticks_its_steps_and_ends_with_next(lab):
    lab = lab.open_exercise("Meet the cluster")
    lab.reset()
    lesson = lab.page.get_by_role("tabpanel", name="Lesson")
    expect(lab.page.get_by_role("tab", name="Jobs")).to_have_count(0)
    lab.button("More panels").click()
    expect(lab.page.get_by_role("tab", name="Jobs")).to_be_visible()

    lab.run("srun hostname")
    step = lesson.locator("h2:has-text('Run something there') ~ [data-checks]")
    expect(step.get_by_role("img")).to_have_accessible_name("Passed")
    expect(lesson).not_to_contain_text("What happened")
    lab.run("answer cores $(sinfo -h -o %c); answer memory $(($(sinfo -h -o %m) / 1024))")
    lab.run("answer idle $(sinfo -h -N | grep -c idle)")
    lab.button("See what happened").click()
    expect(lesson.get_by_role("heading", name="What happened")).to_be_in_viewport()
    lesson.get_by_role("link", name="Next: First batch job").click()
    expect(lab.page).to_have_title(re.compile("First batch job"))
