import type { ReactNode } from "react";
import { attempt } from "../api/mutate";
import { Form } from "../ui/Form";
import { leftAfter, type DraftEditor } from "./drafts";

export interface ComposerProps<Result> {
  editor: DraftEditor;
  label: string;
  action: string;
  autoFocus?: boolean;
  send: () => Promise<Result>;
  onSent: (result: Result) => unknown;
  /** Stands beside the submit button. */
  tools?: ReactNode;
  /** Stands below the text. */
  children?: ReactNode;
}

/** Writes the text of a post or a comment. */
export function Composer<Result>({ editor: { draft, edit }, label, action, autoFocus, send, onSent, tools, children }: ComposerProps<Result>): ReactNode {
  const submit = async (): Promise<void> => {
    const result = await send();
    edit((now) => leftAfter(draft, now));
    await attempt(() => onSent(result));
  };
  return (
    <Form action={action} onSubmit={submit} aside={tools}>
      <textarea
        aria-label={label}
        placeholder={label}
        dir="auto"
        required={!draft.photos?.length}
        autoFocus={autoFocus}
        value={draft.content}
        onChange={({ target }) => edit(() => ({ content: target.value }))}
      />
      {children}
    </Form>
  );
}
