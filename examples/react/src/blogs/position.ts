import { client } from "../api/client";
import { mutate } from "../api/mutate";
import { graphql } from "../gql";
import type { FeedFilter } from "../gql/graphql";

// The reader's position is the cursor of the entry at the top of their screen. The server keeps one for each user.

const POSITION = graphql(`query Position { feedPosition }`);

const ABOVE = graphql(`
  query Above($position: String!, $filter: FeedFilter) { feed(last: 1, before: $position, filter: $filter) { pageInfo { endCursor } } }
`);

const SAVE = graphql(`
  mutation SavePosition($cursor: String!) { result: saveFeedPosition(input: { cursor: $cursor }) { userErrors { ...Refusal } } }
`);

/** A position is kept under this key until the server has it, so that a quick reload does not lose it. */
const UNSAVED = "fanline-unsaved-position";

let noted: string | undefined;
let timer: number | undefined;

/** Saves a position once the reader has rested there for a second. */
export function notePosition(cursor: string | undefined): void {
  if (!cursor || cursor === noted) return;
  noted = cursor;
  sessionStorage.setItem(UNSAVED, cursor);
  clearTimeout(timer);
  timer = setTimeout(() => save(cursor).catch(() => {}), 1000); // After a failure, the position stays unsaved.
}

async function save(cursor: string): Promise<void> {
  await mutate(SAVE, { cursor });
  if (cursor === noted) sessionStorage.removeItem(UNSAVED);
}

export function cursorAtTopOfScreen(): string | undefined {
  const covered = document.querySelector("nav")!.getBoundingClientRect().bottom;
  const entries = [...document.querySelectorAll<HTMLElement>("[data-cursor]")];
  return entries.find((entry) => entry.getBoundingClientRect().bottom > covered + 24)?.dataset.cursor;
}

/** Returns the "after" that starts the feed at the reader's position. A page leaves its bound out, so that is the entry above. */
export async function whereToResume(filter: FeedFilter): Promise<string | null> {
  const unsaved = sessionStorage.getItem(UNSAVED) ?? undefined;
  noted = undefined;
  notePosition(unsaved);
  const position = unsaved ?? (await client.query({ query: POSITION, fetchPolicy: "no-cache" })).data?.feedPosition;
  if (!position) return null;
  const { data } = await client.query({ query: ABOVE, variables: { position, filter }, fetchPolicy: "no-cache" });
  return data?.feed?.pageInfo.endCursor ?? null;
}
