import { useState } from "preact/hooks";
import { moment } from "../format";
import { gettext } from "../i18n";
import type { Command } from "../lab/wire";
import type { Lab } from "../page/lab";
import { NewAttempt } from "../page/new-attempt";
import { useLoaded } from "../ui/hooks";
import { Button, Empty, Loading, Table } from "../ui/parts";
import { WhatIf } from "./what-if";

const ASKS_THE_SCHEDULER = /\b(sbatch|srun|salloc|scancel|scontrol)\b/;

export function RewindPanel({ lab }: { lab: Lab }) {
  const { session } = lab;
  const [before, setBefore] = useState<number>();
  const [chosen, choose] = useState<{ command: Command; action: "rewind" | "what_if" }>();
  const { value, error } = useLoaded(
    () => session.ask({ type: "commands", before }),
    [before, session.revision.value, session.connection.status.value],
  );
  if (!value) return <Loading error={error} />;
  if (!value.commands.length) {
    return (
      <Empty
        title={gettext("Nothing to go back to yet")}
        text={gettext(
          "Each command that you run is listed here. You can return to just before it, or see what another request would have done.",
        )}
      />
    );
  }
  const onClose = () => choose(undefined);
  return (
    <div class="area down">
      <Table
        title={gettext("Earlier commands")}
        columns={[gettext("Attempt"), gettext("Time"), gettext("Command"), gettext("Actions")]}
      >
        {value.commands.map((command) => (
          <tr key={command.step}>
            <td>{command.attempt}</td>
            <td>{moment(command.now)}</td>
            <th scope="row" class="mono typed">
              {command.text}
            </th>
            <td class="number">
              {session.offers("what_if") && ASKS_THE_SCHEDULER.test(command.text) && (
                <Button onClick={() => choose({ command, action: "what_if" })}>
                  {gettext("What if…")}
                </Button>
              )}{" "}
              {session.offers("rewind") && session.canAct.value && (
                <Button onClick={() => choose({ command, action: "rewind" })}>
                  {gettext("Go back to here")}
                </Button>
              )}
            </td>
          </tr>
        ))}
      </Table>
      {(before || value.more) && (
        <div class="toolbar row spread">
          <Button disabled={!before} onClick={() => setBefore(undefined)}>
            {gettext("Newest")}
          </Button>
          <Button disabled={!value.more} onClick={() => setBefore(value.commands.at(-1)?.step)}>
            {gettext("Older")}
          </Button>
        </div>
      )}
      {chosen?.action === "what_if" && (
        <WhatIf session={session} command={chosen.command} onClose={onClose} />
      )}
      {chosen?.action === "rewind" && (
        <NewAttempt
          lab={lab}
          onClose={onClose}
          input={{ type: "rewind", step: chosen.command.step }}
          nextCommand={chosen.command.text}
          title={gettext("Go back")}
          text={gettext(
            "The clock, the queue and your files go back to how they were at %(time)s, just before that command.",
            { time: moment(chosen.command.now) },
          )}
        />
      )}
    </div>
  );
}
