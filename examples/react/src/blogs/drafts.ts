import { nanoid } from "nanoid";
import { useLocalStorage } from "usehooks-ts";
import type { Audience, Commenters } from "../gql/graphql";
import { useViewer } from "../users/viewer";

/** A draft keeps its key until it changes, so sending it again after a time-out makes no second post. */
export interface Draft {
  content: string;
  idempotencyKey: string;
  // A comment has none of the rest.
  audience?: Audience;
  whoCanComment?: Commenters;
  photos?: { id: string; url: string; alt: string }[];
  poll?: { options: string[]; days: number; allowsMultiple: boolean };
}

export interface DraftEditor {
  draft: Draft;
  edit: (changes: (now: Draft) => Partial<Draft>) => void;
}

const prefixFor = (viewerId: string): string => `fanline-draft ${viewerId} `;

/** Holds what the viewer is writing in one place of the app. It outlives the screen, a reload and the session. */
export function useDraft(place: string): DraftEditor {
  const [draft, setDraft] = useLocalStorage<Draft>(prefixFor(useViewer().id) + place, { content: "", idempotencyKey: nanoid() });
  return { draft, edit: (changes) => setDraft((now) => ({ ...now, ...changes(now), idempotencyKey: nanoid() })) };
}

/** Returns what is left of a draft once it has been sent. What was added on the way stays, and so does the audience. */
export function leftAfter(sent: Draft, now: Draft): Partial<Draft> {
  return {
    content: now.content.startsWith(sent.content) ? now.content.slice(sent.content.length).trimStart() : now.content,
    photos: now.photos?.filter(({ id }) => !sent.photos?.some((photo) => photo.id === id)),
    poll: sent.poll ? undefined : now.poll,
  };
}

export function forgetDrafts(viewerId: string): void {
  for (const key of Object.keys(localStorage)) {
    if (key.startsWith(prefixFor(viewerId))) localStorage.removeItem(key);
  }
}
