import type { ReactNode } from "react";
import { counted } from "../ui/words";
import type { Draft, DraftEditor } from "./drafts";

type Poll = NonNullable<Draft["poll"]>;

export const NEW_POLL: Poll = { options: ["", ""], days: 1, allowsMultiple: false };

const MOST_OPTIONS = 10;

/** Edits the poll of a draft, if it has one. */
export function PollEditor({ draft: { poll }, edit }: DraftEditor): ReactNode {
  if (!poll) return null;
  const { options } = poll;
  const set = (changes: Partial<Poll>): void => edit(() => ({ poll: { ...poll, ...changes } }));
  return (
    <fieldset>
      <legend>Poll</legend>
      {options.map((option, i) => (
        <input
          key={i}
          aria-label={`Option ${i + 1}`}
          placeholder={`Option ${i + 1}`}
          required={i < 2}
          value={option}
          onChange={({ target }) => set({ options: options.with(i, target.value) })}
        />
      ))}
      <label className="check">
        <input type="checkbox" checked={poll.allowsMultiple} onChange={({ target }) => set({ allowsMultiple: target.checked })} /> Allow several choices
      </label>
      <div className="tools">
        <select aria-label="How long it is open" value={poll.days} onChange={({ target }) => set({ days: Number(target.value) })}>
          {[1, 3, 7].map((days) => <option key={days} value={days}>{counted(days, "day")}</option>)}
        </select>
        {options.length < MOST_OPTIONS && <button type="button" className="quiet" onClick={() => set({ options: [...options, ""] })}>Add an option</button>}
        <button type="button" className="quiet" onClick={() => edit(() => ({ poll: undefined }))}>Remove the poll</button>
      </div>
    </fieldset>
  );
}
