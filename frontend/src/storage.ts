/** Notes kept in the browser. It may refuse (full, or storage switched off); the page goes on. */

type Place = "localStorage" | "sessionStorage";

export function recall<T>(key: string, fallback: T, place: Place = "localStorage"): T {
  try {
    return JSON.parse(globalThis[place].getItem(key) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

/** `undefined` forgets. Returns whether the browser took it. */
export function remember(key: string, value: unknown, place: Place = "localStorage"): boolean {
  try {
    if (value === undefined) globalThis[place].removeItem(key);
    else globalThis[place].setItem(key, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}
