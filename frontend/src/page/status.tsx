import { useEffect, useState } from "preact/hooks";
import { failed, phase } from "../cluster/model";
import { gettext } from "../i18n";
import type { JobChanged } from "../lab/messages";
import type { Notice } from "../lab/notices";
import type { Session } from "../lab/session";
import { IconButton } from "../ui/icon";
import type { Lab } from "./lab";

const TOAST_MS = 12_000;

export function ConnectionBadge({ session }: { session: Session }) {
  const [tone, text] = {
    connecting: ["", gettext("Connecting")],
    connected: ["success", gettext("Connected")],
    trouble: ["warning", gettext("Waiting for the server")],
    reconnecting: ["warning", gettext("Reconnecting")],
    stopped: ["danger", gettext("Disconnected")],
  }[session.connection.status.value];
  return (
    <span id="connection" class={`badge dot ${tone}`} role="status">
      {text}
    </span>
  );
}

export function Banner({ session }: { session: Session }) {
  const { status, trouble } = session.connection;
  if (status.value === "stopped") {
    return (
      <p class="alert danger banner" role="alert">
        {gettext("This page is no longer connected to the lab. You may have been signed out.")}{" "}
        {session.connection.hasUnsavedInput &&
          gettext("Your latest commands or saves did not reach it.")}{" "}
        <a href={location.href}>{gettext("Reload")}</a>
      </p>
    );
  }
  const text =
    (status.value === "trouble" && trouble.value) ||
    (session.config.mode === "watch" &&
      gettext("You are watching %(student)s. Nothing you do here changes their lab.", {
        student: session.config.student,
      })) ||
    (!session.canAct.value &&
      gettext("This lab is closed. You can still read it and download your files."));
  return text ? (
    <p class="alert info banner" role="status">
      {text}
    </p>
  ) : null;
}

function followUp(job: JobChanged, session: Session): string {
  if (phase(job) === "waiting" && session.offers("why")) return gettext("Why?");
  return failed(job) && session.offers("diagnosis")
    ? gettext("What went wrong?")
    : gettext("Details");
}

function Toast({ lab, notice }: { lab: Lab; notice: Notice }) {
  const { key, tone, text, lasting, job } = notice;
  const [inUse, setInUse] = useState(false);
  const dismiss = () => lab.session.notices.dismiss(key);
  useEffect(() => {
    const timer = lasting || inUse ? undefined : setTimeout(dismiss, TOAST_MS);
    return () => clearTimeout(timer);
  }, [notice, inUse]);
  const [hold, release] = [() => setInUse(true), () => setInUse(false)];
  return (
    <div
      class={`toast alert ${tone}`}
      onPointerEnter={hold}
      onPointerLeave={release}
      onFocusIn={hold}
      onFocusOut={release}
    >
      <p>
        {text}{" "}
        {job && (
          <button
            type="button"
            class="link"
            onClick={() => {
              lab.inspect(job.id);
              dismiss();
            }}
          >
            {followUp(job, lab.session)}
          </button>
        )}
      </p>
      <IconButton icon="close" label={gettext("Dismiss")} onClick={dismiss} />
    </div>
  );
}

export function Toasts({ lab }: { lab: Lab }) {
  return (
    <div class="toasts" role="log" aria-label={gettext("Notices")}>
      {lab.session.notices.shown.value.map((notice) => (
        <Toast key={notice.key} lab={lab} notice={notice} />
      ))}
    </div>
  );
}
