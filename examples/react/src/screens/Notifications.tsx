import { useEffect, type ReactNode } from "react";
import { Link } from "react-router";
import { attempt, mutate } from "../api/mutate";
import { rereadScreen } from "../api/screen";
import { useLive } from "../api/useLive";
import { pathOfComment } from "../comments/Comments";
import { graphql } from "../gql";
import type { NotificationFragment, NotificationKind } from "../gql/graphql";
import { Avatar } from "../ui/Avatar";
import { Heading } from "../ui/Heading";
import { Pages } from "../ui/Pages";
import { useTabs } from "../ui/Tabs";
import { Time } from "../ui/Time";
import { counted } from "../ui/words";

const NOTIFICATIONS = graphql(`
  query Notifications($kinds: [NotificationKind!], $after: String) {
    notifications(kinds: $kinds, after: $after) { edges { cursor node { ...Notification } } pageInfo { ...Page } }
  }
  fragment Notification on Notification { id kind isRead updatedAt actorCount actors { ...Person } blog { id title content } comment { id content } }
`);
const MARK_READ = graphql(`
  mutation MarkRead($upTo: String!, $kinds: [NotificationKind!]) {
    result: markNotificationsRead(input: { upTo: $upTo, kinds: $kinds }) { user { id unreadNotificationCount } userErrors { ...Refusal } }
  }
`);
const ADDED = graphql(`subscription NotificationAdded { notificationAdded { cursor } }`);

// A later server may add kinds. Those are still listed, because the badge counts them.
const ACTS: Partial<Record<NotificationKind, string>> = {
  FOLLOW: "followed you",
  FOLLOW_REQUEST: "asked to follow you",
  FOLLOW_APPROVED: "approved your request",
  LIKE: "liked your post",
  COMMENT_LIKE: "liked your comment",
  COMMENT: "commented on your post",
  REPLY: "replied to you",
  MENTION: "mentioned you",
  REPOST: "reposted your post",
  QUOTE: "quoted your post",
};

const CONVERSATIONS: NotificationKind[] = ["COMMENT", "REPLY", "MENTION", "QUOTE"];

export function Notifications(): ReactNode {
  const [tab, tabs] = useTabs({ all: "All", conversations: "Conversations" });
  const kinds = tab === "all" ? null : CONVERSATIONS;
  useLive(ADDED, rereadScreen);
  return (
    <>
      <Heading title="Notifications">{tabs}</Heading>
      <Pages
        query={NOTIFICATIONS}
        variables={{ kinds }}
        select={(data) => data.notifications}
        above={({ edges: [top] }) => top && <MarkRead upTo={top.cursor} kinds={kinds} />}
        empty="Likes, comments, mentions and new followers appear here."
        end="There are no older notifications."
      >
        {({ node }) => <Entry entry={node} />}
      </Pages>
    </>
  );
}

/** Marks only what was shown. An entry of another kind, or one that arrives while the window is hidden, stays unread. */
function MarkRead({ upTo, kinds }: { upTo: string; kinds: NotificationKind[] | null }): ReactNode {
  useEffect(() => {
    const mark = (): void => void (document.hidden || attempt(() => mutate(MARK_READ, { upTo, kinds })));
    mark();
    document.addEventListener("visibilitychange", mark);
    return () => document.removeEventListener("visibilitychange", mark);
  }, [upTo, kinds]);
  return null;
}

function targetOf({ kind, blog, comment, actors: [actor] }: NotificationFragment): string {
  if (kind === "FOLLOW_REQUEST") return "/requests";
  if (!blog) return `/users/${actor.handle}`;
  return comment ? pathOfComment(blog.id, comment.id) : `/posts/${blog.id}`;
}

function Entry({ entry }: { entry: NotificationFragment }): ReactNode {
  const { kind, actors: [actor], actorCount, blog, comment } = entry;
  const about = comment?.content || blog?.content || blog?.title;
  return (
    <Link className="card summary" to={targetOf(entry)}>
      <Avatar url={actor.avatarUrl} name={actor.displayName} />
      <div>
        <p><b><bdi>{actor.displayName}</bdi></b>{actorCount > 1 && ` and ${counted(actorCount - 1, "other")}`} {ACTS[kind] ?? "did something"}</p>
        {about && <p className="muted excerpt" dir="auto">{about}</p>}
      </div>
      <span className="when"><Time at={entry.updatedAt} />{!entry.isRead && <b className="unread">New</b>}</span>
    </Link>
  );
}
