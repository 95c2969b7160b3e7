import type { ComponentProps } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";

type Props = ComponentProps<"div"> & { html: string; prepare?(element: HTMLElement): void };

/** Shows HTML that the server made. `prepare` may then add behaviour to it. */
export function ServerHtml({ html, prepare, ...rest }: Props) {
  const host = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (!host.current) return;
    host.current.innerHTML = html;
    prepare?.(host.current);
  }, [html]);
  return <div {...rest} ref={host} />;
}
