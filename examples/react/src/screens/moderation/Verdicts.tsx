import type { ReactNode } from "react";
import { change } from "../../api/mutate";
import { graphql } from "../../gql";
import type { ReportFragment } from "../../gql/graphql";
import { Button } from "../../ui/Button";
import { ask } from "../../ui/Question";
import { daysFromNow } from "../../ui/words";

const DISMISS = graphql(`mutation Dismiss($id: ID!) { result: dismissReport(input: { reportId: $id }) { userErrors { ...Refusal } } }`);
const TAKE_DOWN_BLOG = graphql(`
  mutation TakeDownBlog($id: ID!, $reason: String) { result: takeDownBlog(input: { blogId: $id, reason: $reason }) { userErrors { ...Refusal } } }
`);
const TAKE_DOWN_COMMENT = graphql(`
  mutation TakeDownComment($id: ID!, $reason: String) { result: takeDownComment(input: { commentId: $id, reason: $reason }) { userErrors { ...Refusal } } }
`);
const CLEAR_PROFILE = graphql(`mutation ClearProfile($id: ID!) { result: clearProfile(input: { userId: $id }) { userErrors { ...Refusal } } }`);
const SUSPEND = graphql(`mutation Suspend($input: SuspendUserInput!) { result: suspendUser(input: $input) { userErrors { ...Refusal } } }`);

type ReportedUser = NonNullable<ReportFragment["user"]>;

/** What a moderator can do about a report. Whatever hits a user is asked about first. */
export function Verdicts({ report: { id, kind, outcome, user, blog, comment } }: { report: ReportFragment }): ReactNode {
  return (
    <div className="buttons">
      {!outcome && (
        <>
          <Button action={() => change(DISMISS, { id })}>Dismiss</Button>
          {kind === "BLOG" && blog && <Button action={() => askToTakeDown("post", TAKE_DOWN_BLOG, blog.id)}>Take down</Button>}
          {comment && <Button action={() => askToTakeDown("comment", TAKE_DOWN_COMMENT, comment.id)}>Take down</Button>}
          {kind === "USER" && user && <Button action={() => askToClear(user)}>Clear profile</Button>}
        </>
      )}
      {user && !user.isSuspended && <Button className="outline danger" action={() => askToSuspend(user)}>Suspend</Button>}
    </div>
  );
}

function askToTakeDown(what: string, mutation: typeof TAKE_DOWN_BLOG | typeof TAKE_DOWN_COMMENT, id: string): void {
  ask({
    title: `Take this ${what} down?`,
    detail: "Only its author and moderators will see it.",
    fields: <label>Reason, which its author is shown <textarea name="reason" /></label>,
    action: "Take down",
    onSubmit: ({ reason }) => change(mutation as typeof TAKE_DOWN_BLOG, { id, reason: reason.trim() || null }),
  });
}

function askToClear({ id, handle }: ReportedUser): void {
  ask({
    title: `Clear the profile of @${handle}?`,
    detail: "Their name, bio and picture are erased. This cannot be undone.",
    action: "Clear profile",
    onSubmit: () => change(CLEAR_PROFILE, { id }),
  });
}

function askToSuspend({ id, handle }: ReportedUser): void {
  ask({
    title: `Suspend @${handle}?`,
    detail: "Their posts and comments are hidden, and they cannot act.",
    fields: (
      <>
        <label>Reason, which they are shown <textarea name="reason" required /></label>
        <label>Days, or empty for no end <input name="days" type="number" min={1} max={3650} /></label>
      </>
    ),
    action: "Suspend",
    onSubmit: ({ reason, days }) => change(SUSPEND, { input: { userId: id, reason, endsAt: days ? daysFromNow(Number(days)) : null } }),
  });
}
