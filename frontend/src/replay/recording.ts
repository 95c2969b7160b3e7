import type { JobChanged, LabEvent, Millis, ShownStep } from "../lab/wire";

/** A command and all that happened until the next. The first scene is the lab as it opened. */
export interface Scene {
  command: string | undefined;
  start: Millis;
  end: Millis;
  events: LabEvent[];
}

export async function fetchSteps(address: string): Promise<ShownStep[]> {
  const url = new URL(address, location.href);
  let steps: ShownStep[] = [];
  for (;;) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(response.statusText);
    const page: { steps: ShownStep[]; more: boolean } = await response.json();
    steps = steps.concat(page.steps);
    if (!page.more) return steps;
    url.searchParams.set("after", String(steps.at(-1)?.number));
  }
}

export function scenes(steps: ShownStep[]): Scene[] {
  let now = steps[0]?.now ?? 0;
  let scene: Scene = { command: undefined, start: now, end: now, events: [] };
  const all = [scene];
  for (const step of steps) {
    for (const event of step.events) {
      if (event.type === "clock") now = scene.end = event.now;
      if (event.type === "entered") {
        scene = { command: event.text, start: now, end: now, events: [] };
        all.push(scene);
      }
      scene.events.push(event);
    }
    now = scene.end = step.now;
  }
  return all;
}

/** Each job as it stood at the end of these scenes. */
export function jobsAfter(played: Scene[]): JobChanged[] {
  const changes = played.flatMap(({ events }) =>
    events.filter((event) => event.type === "job_changed"),
  );
  return [...new Map(changes.map((job) => [job.id, job])).values()];
}
