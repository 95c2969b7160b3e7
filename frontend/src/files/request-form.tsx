import { useState } from "preact/hooks";
import { gettext } from "../i18n";
import { Scroller } from "../ui/parts";
import {
  type Edit,
  type Field,
  formatTime,
  parseTime,
  readField,
  type TimeParts,
  writeField,
} from "./directives";

/**
 * The texts of the fields behind one #SBATCH option. They stay as typed until the option changes in
 * the script itself, so 90 minutes do not turn into 1 hour and 30 while the student is typing.
 */
function useOption(
  { script, onEdit }: Props,
  field: Field,
  toTexts: (value: string) => string[],
  toValue: (texts: string[]) => string | undefined,
) {
  const value = readField(script, field);
  const [typed, setTyped] = useState<{ texts: string[]; value: string; invalid: boolean }>();
  const current = typed?.value === value ? typed : undefined;
  const texts = current?.texts ?? toTexts(value);
  function change(index: number, text: string) {
    const changed = texts.with(index, text);
    const wanted = toValue(changed.map((each) => each.trim()));
    setTyped({ texts: changed, value: wanted ?? value, invalid: wanted === undefined });
    if (wanted !== undefined) onEdit(writeField(script, field, wanted));
  }
  return { value, texts, invalid: current?.invalid ?? false, change };
}

const asOneText = (value: string) => [value];
const matching =
  (allowed: RegExp) =>
  ([text = ""]: string[]) =>
    allowed.test(text) ? text : undefined;

function timeLimit(texts: string[]): string | undefined {
  const parts = texts.map(Number) as TimeParts;
  if (texts.every((text) => !text)) return "";
  // To Slurm a limit of zero means no limit, which is not what these fields would seem to say.
  const valid = texts.every((text) => /^(\d{1,6}(\.\d*)?)?$/.test(text)) && parts.some(Boolean);
  return valid ? formatTime(parts) : undefined;
}

interface Props {
  script: string;
  onEdit(edits: Edit[]): void;
}

export function RequestForm(props: Props) {
  const options = [
    {
      labels: [gettext("Nodes")],
      rule: gettext("Nodes needs a whole number."),
      ...useOption(props, "nodes", asOneText, matching(/^(\d+(-\d+)?)?$/)),
    },
    {
      labels: [gettext("Memory")],
      rule: gettext("Memory needs a whole number and a unit, such as 1500M."),
      ...useOption(props, "memory", asOneText, matching(/^(\d+([KMGT]B?)?)?$/i)),
    },
    {
      labels: [gettext("GPUs")],
      rule: gettext("GPUs needs a whole number."),
      ...useOption(props, "gpus", asOneText, matching(/^\d*$/)),
    },
    {
      labels: [gettext("Hours"), gettext("Minutes"), gettext("Seconds")],
      rule: gettext("The time limit needs numbers that add up to more than zero."),
      ...useOption(
        props,
        "time",
        (value) => parseTime(value)?.map(String) ?? ["", "", ""],
        timeLimit,
      ),
    },
  ];
  return (
    <Scroller title={gettext("What the job asks for")} class="request">
      <div class="request-fields">
        {options.flatMap(({ labels, texts, invalid, change }) =>
          labels.map((label, index) => (
            <label key={label} class="field">
              <span>{label}</span>
              <input
                value={texts[index]}
                aria-invalid={invalid}
                autocomplete="off"
                onInput={(event) => change(index, event.currentTarget.value)}
              />
            </label>
          )),
        )}
      </div>
      <div aria-live="polite">
        {options
          .filter(({ invalid }) => invalid)
          .map(({ rule, value }) => (
            <p key={rule} class="errorlist">
              {rule} {value && gettext("The script still says %(value)s.", { value })}
            </p>
          ))}
      </div>
      <p class="muted">
        {gettext(
          "These fields edit the script's #SBATCH lines. Memory is for each node, such as 4G.",
        )}
      </p>
    </Scroller>
  );
}
