import { useId, useState } from "preact/hooks";
import { points } from "../format";
import { gettext, ngettext } from "../i18n";
import { post } from "../lab/post";
import type { Session } from "../lab/session";
import type { CheckFeedback, Feedback, QuestionState } from "../lab/wire";
import { submitting, useOneAtATime } from "../ui/hooks";
import { Icon } from "../ui/icon";
import { LinkButton, Loading, Marked } from "../ui/parts";

export function AnswerForm({ session, question }: { session: Session; question: QuestionState }) {
  const { name, prompt, choices = [], tries_left, given, locked } = question;
  const id = useId();
  const [receipt, setReceipt] = useState("");
  const closed = locked || tries_left === 0 || !session.canAct.value;
  const answer = useOneAtATime(async (value: string) => {
    setReceipt(gettext("Sending…"));
    const taken = await session.send({ type: "answer", name, value });
    setReceipt(taken ? session.answerReceipt : gettext("The lab did not take this answer."));
  });
  const field = { name: "answer", required: true, "aria-describedby": `${id}-tries` };
  return (
    <form class="question" onSubmit={submitting((read) => closed || answer(read("answer")))}>
      <fieldset>
        <legend id={id}>
          <Marked text={prompt} />
        </legend>
        <div class="copy-field">
          {choices.length ? (
            <div class="choices" key={given}>
              {choices.map((choice) => (
                <label key={choice}>
                  <input
                    {...field}
                    type="radio"
                    value={choice}
                    disabled={closed}
                    defaultChecked={choice.toLowerCase() === given?.toLowerCase()}
                  />
                  {choice}
                </label>
              ))}
            </div>
          ) : (
            <input
              {...field}
              aria-labelledby={id}
              defaultValue={given ?? ""}
              readOnly={closed}
              autocomplete="off"
            />
          )}
          {session.canAct.value && (
            <button type="submit" class="button" disabled={closed}>
              {gettext("Answer")}
            </button>
          )}
        </div>
      </fieldset>
      <p id={`${id}-tries`} class="small muted">
        {given !== null && `${gettext("You answered %(answer)s.", { answer: given })} `}
        {locked || !session.canAct.value
          ? gettext("This question is closed.")
          : ngettext("%(count)s try left.", "%(count)s tries left.", tries_left)}
      </p>
      <p class="small" aria-live="polite">
        {receipt}
      </p>
    </form>
  );
}

/** Within a lesson a title is no heading, so that the lesson's own outline stays whole. */
export function CheckItem(props: { session: Session; check: CheckFeedback; heading: "h3" | "p" }) {
  const { session, check, heading: Title } = props;
  const unlockHint = useOneAtATime(() =>
    post<Feedback>("hint", { check: check.name }).then(
      (grade) => session.setGrade(grade),
      (error: Error) => session.notices.report("danger", error.message),
    ),
  );
  return (
    <li class={check.passed ? "check passed" : "check"}>
      <span
        class="tick"
        role="img"
        aria-label={check.passed ? gettext("Passed") : gettext("Not yet")}
      >
        {check.passed && <Icon name="check" />}
      </span>
      <div>
        <Title class="check-title">
          <Marked text={check.title} />
        </Title>
        {check.message && !session.grade.value?.trying && (
          <p class="muted">
            <Marked text={check.message} />
          </p>
        )}
        {session.grade.value?.trying && (
          <p class="small">{gettext("Your latest code is being built and run…")}</p>
        )}
        <div aria-live="polite">
          {!check.passed &&
            check.hints.map((hint) => (
              <p key={hint} class="alert info">
                <Marked text={hint} />
              </p>
            ))}
        </div>
        {!check.passed && check.hints_left > 0 && session.canAct.value && (
          <LinkButton onClick={() => unlockHint()}>
            {check.hints.length ? gettext("Show another hint") : gettext("Show a hint")}
          </LinkButton>
        )}
      </div>
      <span class="small muted nowrap">
        {points(check.points)}/{points(check.possible)}
      </span>
    </li>
  );
}

export function Deadline({ session }: { session: Session }) {
  const grade = session.grade.value;
  if (!session.canAct.value || (!grade?.closed && !grade?.penalty)) return null;
  return (
    <p class="alert warning">
      {grade.closed
        ? gettext("This assignment has closed. You can practise, but it earns no marks.")
        : gettext("The due time has passed: new work loses %(penalty)s per cent.", {
            penalty: grade.penalty,
          })}
    </p>
  );
}

/** The link opens another tab, so that the student can look at their lab while they write. */
export function HandIn({ session }: { session: Session }) {
  const url = session.config.hand_in;
  if (!url) return null;
  return (
    <p class="alert info row spread">
      {gettext("A person marks part of this work.")}
      <a class="button small" href={url} target="_blank" rel="noopener">
        {gettext("Hand in")}
      </a>
    </p>
  );
}

export function Checks({ session }: { session: Session }) {
  const grade = session.grade.value;
  if (!grade) return <Loading />;
  return (
    <>
      <Deadline session={session} />
      <HandIn session={session} />
      {grade.hidden && (
        <p class="alert info">
          {gettext(
            "Your work is being recorded. The results are hidden until the assignment closes.",
          )}
        </p>
      )}
      {!grade.closed && grade.checks.length > 0 && grade.checks.every((check) => check.passed) && (
        <p class="alert success">
          {session.config.hand_in
            ? gettext("Every check has passed. The other points are for what you hand in.")
            : gettext("Every check has passed. Your grade is saved: there is nothing to hand in.")}
        </p>
      )}
      {grade.questions.length > 0 && <h2>{gettext("Questions")}</h2>}
      {grade.questions.map((question) => (
        <AnswerForm key={question.name} session={session} question={question} />
      ))}
      {grade.checks.length > 0 && <h2>{gettext("Checks")}</h2>}
      <ul class="checks plain">
        {grade.checks.map((check) => (
          <CheckItem key={check.name} session={session} check={check} heading="h3" />
        ))}
      </ul>
    </>
  );
}
