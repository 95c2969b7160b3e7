from playwright.sync_api import expect

SOURCE = (
    "long n; int main(void) {",
    "#pragma omp parallel for",
    "for (int i = 0; i < 1000; i++) for (int j = 1; j < i; j++) n += i % j; }",
)


def test_a_run_shows_its_threads_its_race_and_its_speed_up(lab):
    panel = lab.tab("Runs")
    expect(panel).to_contain_text("No program of yours has run yet")
    lines = " ".join(f"'{line}'" for line in SOURCE)
    lab.run(f"printf '%s\\n' {lines} > a.c; module load gcc; gcc -fopenmp a.c")
    lab.run("for n in 1 2; do OMP_NUM_THREADS=$n ./a.out; done")
    expect(panel).to_contain_text("Data race")
    expect(panel.locator(".lanes g")).to_have_count(2)
    expect(panel.locator(".speed-up circle")).to_have_count(2)
    lab.button("Table").click()
    expect(panel.get_by_role("rowheader", name="Thread 1")).to_be_visible()
