import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

export function useSize<E extends HTMLElement>() {
  const ref = useRef<E>(null);
  const [size, setSize] = useState({ width: 0, height: 0 });
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => {
      if (entry) setSize({ width: entry.contentRect.width, height: entry.contentRect.height });
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  return { ref, ...size };
}

/** The outcome of `load`, run again when `inputs` change. The last one stays until the next comes. */
export function useLoaded<T>(
  load: () => Promise<T>,
  inputs: unknown[],
): { value?: T; error?: string } {
  const [outcome, setOutcome] = useState<{ value?: T; error?: string }>({});
  useEffect(() => {
    let wanted = true;
    load().then(
      (value) => wanted && setOutcome({ value }),
      (error: Error) => wanted && setOutcome({ error: error.message }),
    );
    return () => {
      wanted = false;
    };
  }, inputs);
  return outcome;
}

/** A submit handler that stays on the page and gets the form's fields. */
export function submitting(handle: (field: (name: string) => string) => unknown) {
  return (event: Event) => {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    handle((name) => String(fields.get(name) ?? ""));
  };
}

/** `action`, ignoring calls that come while an earlier one is still under way. */
export function useOneAtATime<A extends unknown[]>(action: (...values: A) => Promise<unknown>) {
  const underWay = useRef(false);
  return async (...values: A) => {
    if (underWay.current) return;
    underWay.current = true;
    await action(...values).finally(() => {
      underWay.current = false;
    });
  };
}
