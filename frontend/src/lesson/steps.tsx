import { render } from "preact";
import type { Session } from "../lab/session";
import { AnswerForm, CheckItem } from "./checks";

/** The questions and checks whose names `wanted` accepts. */
function StepChecks(props: { session: Session; wanted(name: string): boolean }) {
  const { session, wanted } = props;
  const grade = session.grade.value;
  const questions = grade?.questions.filter(({ name }) => wanted(name)) ?? [];
  const checks = grade?.checks.filter(({ name }) => wanted(name)) ?? [];
  if (!questions.length && !checks.length) return null;
  return (
    <div class="step-checks">
      {questions.map((question) => (
        <AnswerForm key={question.name} session={session} question={question} />
      ))}
      {checks.length > 0 && (
        <ul class="checks plain">
          {checks.map((check) => (
            <CheckItem key={check.name} session={session} check={check} heading="p" />
          ))}
        </ul>
      )}
    </div>
  );
}

/** Draw checks into the slots that the lesson has for them, and the others at its end. */
export function placeChecks(lesson: HTMLElement, session: Session): void {
  const placed: string[] = [];
  for (const slot of lesson.querySelectorAll<HTMLElement>("[data-checks]")) {
    const names = slot.dataset.checks?.split(" ") ?? [];
    placed.push(...names);
    render(<StepChecks session={session} wanted={(name) => names.includes(name)} />, slot);
  }
  const end = lesson.appendChild(document.createElement("div"));
  render(<StepChecks session={session} wanted={(name) => !placed.includes(name)} />, end);
}
