"""Time the lab page from navigation to a drawn prompt, and weigh what it loads.

    python -m benchmarks.page_load [--loads 15]

Headless Chromium at 1280x720 opens the demo student's lab on `batchlab serve --demo`, each time in
a new profile with an empty cache, and then reloads it.
"""

import argparse
import shutil
import statistics
import tempfile

from playwright.sync_api import sync_playwright

from tests.stack import Stack

NOTE_THE_PROMPT = """new MutationObserver(() => {
    const rows = document.querySelector(".xterm-rows");
    if (rows?.textContent.includes("]$")) window.promptAt ??= performance.now();
}).observe(document, {childList: true, subtree: true})"""
SCRIPT_BYTES = """performance.getEntriesByType("resource")
    .filter(({name}) => name.endsWith(".js"))
    .reduce((sum, {encodedBodySize}) => sum + encodedBodySize, 0)"""


def time_to_prompt(page, url):
    page.goto(url)
    page.locator(".xterm-rows", has_text="]$").wait_for()
    return page.evaluate("promptAt")


def report_sizes(page, url):
    page.add_init_script(NOTE_THE_PROMPT)
    page.add_init_script("localStorage['batchlab:dock-open'] = false")
    time_to_prompt(page, url)
    print(f"script for the prompt: {page.evaluate(SCRIPT_BYTES) / 1000:.0f} KB")
    for tab, drawn in (("Schedule", ".chart"), ("Files", ".file-tree")):
        page.get_by_role("tab", name=tab).click()
        page.locator(drawn).wait_for()
        print(f"after opening {tab}: {page.evaluate(SCRIPT_BYTES) / 1000:.0f} KB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loads", type=int, default=15)
    loads = parser.parse_args().loads
    with (
        tempfile.TemporaryDirectory() as folder,
        Stack("embedded", folder, demo=True) as stack,
        sync_playwright() as playwright,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        first = browser.new_page()
        report_sizes(first, stack.links["scheduling"])
        url, cookies = first.url, first.context.cookies()
        first.close()
        times = {"empty cache": [], "reload": []}
        for _ in range(loads):
            with browser.new_context(storage_state={"cookies": cookies}) as context:
                context.add_init_script(NOTE_THE_PROMPT)
                page = context.new_page()
                for taken in times.values():
                    taken.append(time_to_prompt(page, url))
        for name, taken in times.items():
            print(f"{name}: median {statistics.median(taken):.0f} ms, slowest {max(taken):.0f} ms")


if __name__ == "__main__":
    main()
