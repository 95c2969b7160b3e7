import { useEffect, useState } from "preact/hooks";
import { gettext } from "../i18n";
import { tourSeen } from "../preferences";
import { Button } from "../ui/parts";

const stops = () =>
  [
    [
      ".terminal-pane",
      gettext("This cluster is yours"),
      gettext(
        "It is simulated, so nothing you type can break anything. Start typing whenever you like.",
      ),
    ],
    [
      ".guide",
      gettext("Follow the lesson"),
      gettext(
        "Click a command to put it at the prompt, then press Enter. Checks tick as you work.",
      ),
    ],
    [
      ".clock-bar",
      gettext("Skip the waiting"),
      gettext(
        "Jobs take hours. Jump ahead, or straight to the moment when your job starts or ends.",
      ),
    ],
    [
      ".dock",
      gettext("See what the scheduler sees"),
      gettext("Edit your files here, and click a job to learn why it waits or what went wrong."),
    ],
  ] as const;

/** A strip above the lab, so that it covers nothing. It never takes the focus. */
export function Tour() {
  const [index, setIndex] = useState(0);
  const all = stops();
  const stop = tourSeen.value ? undefined : all[index];
  useEffect(() => {
    const area = stop && document.querySelector(stop[0]);
    area?.setAttribute("data-toured", "");
    return () => area?.removeAttribute("data-toured");
  }, [stop?.[0]]);
  if (!stop) return null;

  const last = index === all.length - 1;
  function finish() {
    tourSeen.value = true;
    setIndex(0);
  }
  return (
    <section class="tour row" aria-label={gettext("Tour")}>
      <div aria-live="polite">
        <h2>{stop[1]}</h2>
        <p>{stop[2]}</p>
      </div>
      <div class="row spread">
        <span class="muted small">
          {gettext("%(step)s of %(steps)s", { step: index + 1, steps: all.length })}
        </span>
        <div class="actions">
          {!last && (
            <Button look="quiet" onClick={finish}>
              {gettext("Close the tour")}
            </Button>
          )}
          <Button look="primary" onClick={last ? finish : () => setIndex(index + 1)}>
            {last ? gettext("Done") : gettext("Next tip")}
          </Button>
        </div>
      </div>
    </section>
  );
}
