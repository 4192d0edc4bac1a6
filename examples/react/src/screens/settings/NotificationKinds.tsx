import type { ReactNode } from "react";
import { attempt, mutate } from "../../api/mutate";
import { useScreenQuery } from "../../api/screen";
import { graphql } from "../../gql";
import type { NotificationKind } from "../../gql/graphql";
import { Heading } from "../../ui/Heading";
import { Loaded } from "../../ui/Loaded";

const MUTED = graphql(`
  query MutedKinds { viewer { id mutedNotificationKinds } }
  fragment KindsChange on UserPayload { user { id mutedNotificationKinds } userErrors { ...Refusal } }
`);
const MUTE = graphql(`mutation MuteKind($kind: NotificationKind!) { result: muteNotificationKind(input: { kind: $kind }) { ...KindsChange } }`);
const UNMUTE = graphql(`mutation UnmuteKind($kind: NotificationKind!) { result: unmuteNotificationKind(input: { kind: $kind }) { ...KindsChange } }`);

const KINDS: [NotificationKind, string][] = [
  ["FOLLOW", "New followers"],
  ["FOLLOW_REQUEST", "Requests to follow you"],
  ["FOLLOW_APPROVED", "Approvals of your requests"],
  ["LIKE", "Likes of your posts"],
  ["COMMENT_LIKE", "Likes of your comments"],
  ["COMMENT", "Comments on your posts"],
  ["REPLY", "Replies to you"],
  ["MENTION", "Mentions"],
  ["REPOST", "Reposts"],
  ["QUOTE", "Quotes"],
];

/** Each box saves its own kind at once, so it cannot undo what another device has chosen for the rest. */
export function NotificationKinds(): ReactNode {
  return (
    <>
      <Heading title="Notify me of" />
      <Loaded query={useScreenQuery(MUTED, {})}>
        {({ viewer }) => (
          <section className="card">
            {KINDS.map(([kind, label]) => {
              const isOn = !viewer?.mutedNotificationKinds?.includes(kind);
              return <label key={kind} className="check"><input type="checkbox" checked={isOn} onChange={() => attempt(() => mutate(isOn ? MUTE : UNMUTE, { kind }))} /> {label}</label>;
            })}
          </section>
        )}
      </Loaded>
    </>
  );
}
