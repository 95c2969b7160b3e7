import type { ComponentChildren, ComponentProps } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { gettext } from "../i18n";
import { IconButton } from "./icon";

interface Titled {
  title: string;
  children?: ComponentChildren;
}

/** A small button. `look` adds classes such as "primary" or "quiet". */
export function Button({ look = "", ...rest }: ComponentProps<"button"> & { look?: string }) {
  return <button type="button" class={`button small ${look}`} {...rest} />;
}

export function LinkButton(props: ComponentProps<"button">) {
  return <button type="button" class="link" {...props} />;
}

export function Empty({ title, text, children }: Titled & { text?: string }) {
  return (
    <div class="empty">
      <h2>{title}</h2>
      {text && <p>{text}</p>}
      {children}
    </div>
  );
}

/** Stands for something that is on its way, or that could not be loaded because of `error`. */
export function Loading({ error }: { error?: string }) {
  if (error) return <Problem>{error}</Problem>;
  return (
    <p class="loading" role="status">
      {gettext("Loading…")}
    </p>
  );
}

export function Problem({ children }: { children: ComponentChildren }) {
  return (
    <p class="alert danger" role="alert">
      {children}
    </p>
  );
}

/** A scrolling area that the keyboard can reach. */
export function Scroller({ title, children, class: extra = "" }: Titled & { class?: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
    <section class={`scroller ${extra}`} aria-label={title} tabIndex={0}>
      {children}
    </section>
  );
}

export function Table({ title, columns, children }: Titled & { columns: string[] }) {
  return (
    <Scroller title={title}>
      <table class="table compact data">
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column} scope="col">
                {column}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </Scroller>
  );
}

export function Toggle(props: { title: string; on: boolean; onChange(on: boolean): void }) {
  const { title, on, onChange } = props;
  return (
    <Button look="toggle" aria-pressed={on} onClick={() => onChange(!on)}>
      {title}
    </Button>
  );
}

/** Modal for as long as it is rendered. */
export function Dialog({
  title,
  children,
  onClose,
  wide,
}: Titled & { onClose(): void; wide?: boolean }) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close(); // which gives the focus back to the control that opened it
  }, []);
  return (
    <dialog
      ref={dialog}
      class={wide ? "dialog wide" : "dialog"}
      aria-labelledby={id}
      onClose={onClose}
    >
      <div class="card-header">
        <h2 id={id}>{title}</h2>
        <IconButton icon="close" label={gettext("Close")} onClick={() => dialog.current?.close()} />
      </div>
      {children}
    </dialog>
  );
}

/** Text in which `backticks` mark code. */
export function Marked({ text }: { text: string }) {
  return (
    <>
      {text
        .split(/`([^`]+)`/)
        .map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}
    </>
  );
}
