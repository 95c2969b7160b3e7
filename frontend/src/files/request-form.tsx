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

interface InputProps {
  label: string;
  value: string;
  allowed: RegExp;
  onChange(value: string): void;
}

/** While it has the focus it keeps what is typed, so that 90 is not turned into 30 under the hand. */
function Input({ label, value, allowed, onChange }: InputProps) {
  const [typed, setTyped] = useState<string>();
  function change(text: string) {
    setTyped(text);
    if (allowed.test(text.trim())) onChange(text.trim());
  }
  return (
    <label class="field">
      <span>{label}</span>
      <input
        value={typed ?? value}
        aria-invalid={typed !== undefined && !allowed.test(typed.trim())}
        autocomplete="off"
        onInput={(event) => change(event.currentTarget.value)}
        onBlur={() => setTyped(undefined)}
      />
    </label>
  );
}

export function RequestForm({ script, onEdit }: { script: string; onEdit(edits: Edit[]): void }) {
  const bound = (field: Field) => ({
    value: readField(script, field),
    onChange: (value: string) => onEdit(writeField(script, field, value)),
  });
  const time = parseTime(readField(script, "time"));
  // The parts as they were before this field was typed in, since 90 minutes carry into the hours.
  const [timeBefore, setTimeBefore] = useState<TimeParts>();
  function setTimePart(index: number, text: string) {
    const before = timeBefore ?? time ?? [0, 0, 0];
    const parts = before.with(index, Number(text)) as TimeParts;
    setTimeBefore(before);
    // To Slurm a limit of zero means no limit, which nobody clearing a field intends.
    if (parts.some(Boolean)) bound("time").onChange(formatTime(parts));
  }
  return (
    <Scroller title={gettext("What the job asks for")} class="request">
      <div class="request-fields">
        <Input label={gettext("Nodes")} allowed={/^(\d+(-\d+)?)?$/} {...bound("nodes")} />
        <Input label={gettext("Memory")} allowed={/^(\d+([KMGT]B?)?)?$/i} {...bound("memory")} />
        <Input label={gettext("GPUs")} allowed={/^\d*$/} {...bound("gpus")} />
      </div>
      <fieldset
        class="request-fields"
        aria-label={gettext("Time limit")}
        onFocusOut={() => setTimeBefore(undefined)}
      >
        {[gettext("Hours"), gettext("Minutes"), gettext("Seconds")].map((label, index) => (
          <Input
            key={label}
            label={label}
            allowed={/^(\d{1,6}(\.\d*)?)?$/}
            value={String(time?.[index] ?? "")}
            onChange={(text) => setTimePart(index, text)}
          />
        ))}
      </fieldset>
      <p class="muted">
        {gettext(
          "These fields edit the script's #SBATCH lines. Memory is for each node, such as 4G.",
        )}
      </p>
    </Scroller>
  );
}
