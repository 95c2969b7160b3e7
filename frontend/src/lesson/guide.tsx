import { useState } from "preact/hooks";
import { points } from "../format";
import { gettext } from "../i18n";
import type { Lab } from "../page/lab";
import { lessonShown } from "../preferences";
import { Button } from "../ui/parts";
import { type Tab, Tabs } from "../ui/tabs";
import { Checks, Deadline, HandIn } from "./checks";
import { activateCode } from "./commands";
import { useEnding } from "./ending";
import { ServerHtml } from "./html";
import { placeChecks } from "./steps";

type Page = "lesson" | "checks";

const template = (id: string) => document.getElementById(id)?.innerHTML ?? "";

/** The lesson and the checks, beside the terminal. */
export function Guide({ lab }: { lab: Lab }) {
  const { config } = lab.session;
  const grade = lab.session.grade.value;
  const [page, setPage] = useState<Page>(
    config.mode === "watch" && config.graded ? "checks" : "lesson",
  );
  const passed = grade?.checks.filter((check) => check.passed).length;
  const isDone = Boolean(passed) && passed === grade?.checks.length;
  const ending = useEnding(lab);
  const [lessonHtml] = useState(() => template("lesson"));
  function activate(text: HTMLElement) {
    if (lab.session.canAct.value) activateCode(text, (command) => lab.offer(command));
  }
  function prepareLesson(lesson: HTMLElement) {
    activate(lesson);
    placeChecks(lesson, lab.session);
  }
  function showEnding() {
    setPage("lesson");
    requestAnimationFrame(() => {
      const text = document.getElementById("ending");
      text?.focus({ preventScroll: true });
      text?.scrollIntoView({ block: "start" });
    });
  }
  const badge = grade?.checks.length ? (
    <span class={isDone ? "badge success" : "badge"}>
      {passed}/{grade.checks.length}
    </span>
  ) : null;
  const tabs: Tab<Page>[] = [{ name: "lesson", icon: "book", title: gettext("Lesson") }];
  if (config.graded) tabs.push({ name: "checks", icon: "check", title: gettext("Checks"), badge });
  const panel = (name: Page) => ({
    class: "guide-page",
    role: "tabpanel" as const,
    tabIndex: 0,
    hidden: page !== name,
    "aria-labelledby": `tab-${name}`,
  });

  return (
    <section
      class="guide area down"
      aria-label={gettext("Lesson and checks")}
      hidden={!lessonShown.value}
    >
      <div class="dock-bar">
        <Tabs<Page>
          label={gettext("Lesson and checks")}
          tabs={tabs}
          chosen={page}
          onChoose={setPage}
        />
        {config.graded && grade && grade.points !== null && (
          <span id="points" class="small muted nowrap">
            {gettext("%(points)s of %(possible)s points", {
              points: points(grade.points),
              possible: points(grade.possible),
            })}
          </span>
        )}
      </div>
      <div {...panel("lesson")}>
        <Deadline session={lab.session} />
        <ServerHtml html={lessonHtml} class="prose" prepare={prepareLesson} />
        <HandIn session={lab.session} />
        {ending && (
          <>
            <ServerHtml
              html={ending.html}
              id="ending"
              class="prose ending"
              tabIndex={-1}
              prepare={activate}
            />
            <a class={`button block next ${isDone ? "primary" : ""}`} href={ending.next.url}>
              {ending.next.title}
            </a>
          </>
        )}
      </div>
      {config.graded && (
        <div {...panel("checks")}>{page === "checks" && <Checks session={lab.session} />}</div>
      )}
      <div class="finished row spread" role="status">
        {isDone && ending && (
          <>
            <strong>
              {gettext("Every check has passed.")}
              {config.hand_in && ` ${gettext("Remember to hand in the rest.")}`}
            </strong>
            {ending.html ? (
              <Button look="primary" onClick={showEnding}>
                {gettext("See what happened")}
              </Button>
            ) : (
              <a class="button primary" href={ending.next.url}>
                {gettext("Go on")}
              </a>
            )}
          </>
        )}
      </div>
      <ServerHtml html={template("lesson-footer")} class="guide-footer row" />
    </section>
  );
}
