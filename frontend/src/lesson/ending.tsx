import type { Lab } from "../page/lab";
import { useLoaded } from "../ui/hooks";

export interface Ending {
  /** Empty until every check has passed. */
  html: string;
  next: { title: string; url: string };
}

/** Fetches the ending again when all checks pass, and at half marks, which can unlock a lesson. */
export function useEnding({ session }: Lab): Ending | undefined {
  const grade = session.grade.value;
  const url = document.getElementById("lab")?.dataset.ending;
  const load = async () => {
    if (!grade || !url) return undefined;
    const response = await fetch(url, { redirect: "error" });
    return response.ok ? ((await response.json()) as Ending) : undefined;
  };
  const isHalfway = grade && 2 * (grade.points ?? 0) >= grade.possible;
  return useLoaded(load, [grade?.checks.every((check) => check.passed), isHalfway]).value;
}
