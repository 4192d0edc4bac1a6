import { useEffect, useRef, useState, type ReactNode } from "react";
import { toast } from "sonner";
import { explain } from "../api/errors";

export type Values = Record<string, string>;

interface Props {
  /** The text of the submit button. */
  action: string;
  /**
   * Gets the values of all named fields, and of those that the person has edited. An update sends only the edited
   * ones, since another device may have changed the rest. If it fails, the form says why and keeps what was typed.
   */
  onSubmit: (values: Values, edited: Partial<Values>) => Promise<unknown>;
  /** Keeps each text field at its default value, which may change, except from an edit until the next success. */
  resets?: boolean;
  /** Stands beside the submit button. */
  aside?: ReactNode;
  children?: ReactNode;
}

export function Form({ action, onSubmit, resets, aside, children }: Props): ReactNode {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const editedNames = useRef(new Set<string>());
  const frame = useRef<HTMLFormElement>(null);
  useEffect(() => {
    for (const field of resets ? frame.current!.querySelectorAll<HTMLInputElement>("[name]") : []) {
      if (!editedNames.current.has(field.name)) field.value = field.defaultValue;
    }
  });
  const submit = async (form: HTMLFormElement): Promise<void> => {
    const values = [...new FormData(form)] as [string, string][];
    setBusy(true);
    setError(undefined);
    try {
      await onSubmit(Object.fromEntries(values), Object.fromEntries(values.filter(([name]) => editedNames.current.has(name))));
      if (resets) editedNames.current.clear();
    } catch (failure) {
      setError(failure);
      // The form has gone if its post or comment has. The person can then still copy what they wrote.
      const description = form.querySelector("textarea")?.value;
      setTimeout(() => form.isConnected || toast.error(explain(failure), { description, duration: Infinity, closeButton: true }), 100);
    }
    setBusy(false);
  };
  return (
    <form
      ref={frame}
      onInput={(event) => editedNames.current.add((event.target as HTMLInputElement).name)}
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void submit(event.currentTarget);
      }}
    >
      {children}
      {!!error && <p role="alert">{explain(error)}</p>}
      <div className="buttons">
        {aside}
        {/* A disabled button would lose the keyboard's focus. */}
        <button aria-disabled={busy}>{action}</button>
      </div>
    </form>
  );
}
