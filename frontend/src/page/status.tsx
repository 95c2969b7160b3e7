import { useEffect, useRef, useState } from "preact/hooks";
import { gettext } from "../i18n";
import { failed, phase } from "../lab/model";
import type { Notice } from "../lab/notices";
import type { Session } from "../lab/session";
import type { JobChanged } from "../lab/wire";
import { IconButton } from "../ui/icon";
import { LinkButton } from "../ui/parts";
import type { Lab } from "./lab";

const NOTICE_MS = 12_000;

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
      session.standing.value?.seconds_left !== 0 &&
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

function NoticeItem({ lab, notice }: { lab: Lab; notice: Notice }) {
  const { key, tone, text, lasting, job } = notice;
  const [inUse, setInUse] = useState(false);
  const dismiss = () => lab.session.notices.dismiss(key);
  useEffect(() => {
    const timer = lasting || inUse ? undefined : setTimeout(dismiss, NOTICE_MS);
    return () => clearTimeout(timer);
  }, [notice, inUse]);
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (tone === "danger") element.current?.scrollIntoView({ block: "nearest" });
  }, [notice]);
  const [hold, release] = [() => setInUse(true), () => setInUse(false)];
  return (
    <div
      ref={element}
      class={`notice alert ${tone}`}
      onPointerEnter={hold}
      onPointerLeave={release}
      onFocusIn={hold}
      onFocusOut={release}
    >
      <p>
        {text}{" "}
        {job && (
          <LinkButton
            onClick={() => {
              lab.inspect(job.id);
              dismiss();
            }}
          >
            {followUp(job, lab.session)}
          </LinkButton>
        )}
      </p>
      <IconButton icon="close" label={gettext("Dismiss")} onClick={dismiss} />
    </div>
  );
}

export function NoticeList({ lab }: { lab: Lab }) {
  return (
    <div class="notices" role="log" aria-label={gettext("Notices")}>
      {lab.session.notices.shown.value.map((notice) => (
        <NoticeItem key={notice.key} lab={lab} notice={notice} />
      ))}
    </div>
  );
}
