import { useEffect } from "preact/hooks";
import { duration, moment, nodeNames } from "../format";
import { gettext } from "../i18n";
import { failed, phase } from "../lab/model";
import type { Lab } from "../page/lab";
import { useLoaded } from "../ui/hooks";
import { IconButton } from "../ui/icon";
import { Loading, Marked, Scroller } from "../ui/parts";
import { dependencies, type KnownJob, StateBadge } from "./table";

interface Props {
  lab: Lab;
  job: KnownJob;
}

function WhyWaiting({ lab, job }: Props) {
  const { session } = lab;
  const { value, error } = useLoaded(
    () => session.ask({ type: "why_waiting", job: job.id }),
    [session.revision.value],
  );
  useEffect(() => {
    lab.blockers.value = value?.blockers ?? [];
    return () => {
      lab.blockers.value = [];
    };
  }, [value]);
  return (
    <div class="explanation">
      <h3>{gettext("Why is it waiting?")}</h3>
      {!value && <Loading error={error} />}
      {value?.sentences.map((sentence) => (
        <p key={sentence}>
          <Marked text={sentence} />
        </p>
      ))}
      {value?.suggestions.map(({ text, options }) => (
        <p key={options} class="alert info">
          {text} <code>{options}</code>
        </p>
      ))}
    </div>
  );
}

function WhatHappened({ lab, job }: Props) {
  const { value, error } = useLoaded(
    () => lab.session.ask({ type: "diagnose", job: job.id }),
    [job.state],
  );
  const resources = {
    time: gettext("Time"),
    cpus: gettext("CPUs"),
    memory: gettext("Memory"),
    gpus: gettext("GPUs"),
  };
  return (
    <div class="explanation">
      <h3>{failed(job) ? gettext("What went wrong?") : gettext("How did it go?")}</h3>
      {value ? (
        <p>
          <Marked text={value.verdict} />
        </p>
      ) : (
        <Loading error={error} />
      )}
      {value?.usage.map(({ resource, asked, used, share }) => (
        <p key={resource} class="usage row spread">
          <strong>{resources[resource]}</strong>
          <span>{gettext("used %(used)s of %(asked)s", { used, asked })}</span>
          {share !== null && <progress value={share} aria-label={resources[resource]} />}
        </p>
      ))}
    </div>
  );
}

export function JobDetails({ lab, job }: Props) {
  const { session } = lab;
  const stage = phase(job);
  const own = job.own !== false;
  const facts = [
    [gettext("User"), job.user],
    [gettext("Partition"), job.partition],
    [
      gettext("Nodes"),
      job.spans?.length
        ? `${job.nodes} (${nodeNames(job.spans, session.panels.layout.value?.names ?? [])})`
        : job.nodes,
    ],
    [gettext("CPUs"), job.cpus],
    [gettext("Limit"), duration(job.time_limit)],
    [gettext("Depends on"), dependencies(job)],
    [gettext("Submitted"), moment(job.submit)],
    [
      stage === "waiting" ? gettext("Planned start") : gettext("Started"),
      job.start && moment(job.start),
    ],
    [stage === "ended" ? gettext("Ended") : gettext("Ends by"), job.end && moment(job.end)],
    [gettext("Exit code"), stage === "ended" && session.ownJobs.value.get(job.id)?.exit_code],
  ];
  function close() {
    lab.selectedJob.value = undefined;
    document.getElementById(`tab-${lab.view.value}`)?.focus();
  }
  return (
    <Scroller title={gettext("Details of job %(job)s", { job: job.label })} class="details">
      <div class="details-title">
        <h2>
          {job.label} {job.name}
        </h2>
        <StateBadge job={job} />
        <IconButton icon="close" label={gettext("Close the details")} onClick={close} />
      </div>
      <div aria-live="polite">
        {stage === "waiting" && session.offers("why") && <WhyWaiting lab={lab} job={job} />}
        {stage === "ended" && own && session.offers("diagnosis") && (
          <WhatHappened lab={lab} job={job} />
        )}
      </div>
      <dl class="facts">
        {facts.map(([name, value]) =>
          value ? [<dt key="name">{name}</dt>, <dd key="value">{value}</dd>] : null,
        )}
      </dl>
    </Scroller>
  );
}
