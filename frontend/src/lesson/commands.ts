import { gettext } from "../i18n";

/** The pieces of a lesson's code block that can each go to the prompt. */
export function splitCommands(code: string): string[] {
  const text = code.trimEnd();
  const spansLines = /<<(?!<)|(\\|\||&&|\bdo|\bthen|\{)$|^[ \t]/m.test(text);
  return spansLines ? [text] : text.split("\n").filter(Boolean);
}

function button(className: string, text: string, title: string, onClick: () => void): HTMLElement {
  return Object.assign(document.createElement("button"), {
    type: "button",
    className,
    textContent: text,
    title,
    onclick: onClick,
  });
}

/** Make a lesson's commands clickable, and its other listings easy to copy. */
export function activateCode(lesson: HTMLElement, offer: (command: string) => void): void {
  for (const code of lesson.querySelectorAll("pre > code")) {
    const text = code.textContent ?? "";
    if (code.classList.contains("language-bash") && !/^#(!|SBATCH)/.test(text)) {
      code.parentElement?.classList.add("commands");
      code.replaceChildren(
        ...splitCommands(text).map((command) =>
          command.startsWith("#") && !command.includes("\n")
            ? Object.assign(document.createElement("span"), { textContent: command })
            : button("command", command, gettext("Put this at the prompt"), () => offer(command)),
        ),
      );
    } else if (navigator.clipboard) {
      const copy = button("button small copy", gettext("Copy"), "", async () => {
        await navigator.clipboard.writeText(text);
        copy.textContent = gettext("Copied");
      });
      code.before(copy);
    }
  }
}
