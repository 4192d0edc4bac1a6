import { useQuery } from "@apollo/client/react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { client } from "../api/client";
import { attempt, mutate } from "../api/mutate";
import { graphql } from "../gql";
import type { ReportFragment, ReportOutcome } from "../gql/graphql";
import { Heading } from "../ui/Heading";
import { List } from "../ui/List";
import { Loaded } from "../ui/Loaded";
import { ask } from "../ui/Question";
import { Time } from "../ui/Time";

const REPORTS = graphql(`
  query Reports($after: String) { reports(kinds: [BLOG, COMMENT, USER], after: $after) { edges { cursor node { ...Report } } pageInfo { ...Page } } }
  fragment Report on Report {
    id kind reason createdAt outcome
    evidence { handle title content imageUrls }
    reporter { id handle } user { id isSuspended } blog { id } comment { id }
  }
`);
const OUTCOMES = graphql(`query Outcomes($ids: [ID!]!) { nodes(ids: $ids) { id ... on Report { outcome } } }`);
const DISMISS = graphql(`mutation Dismiss($id: ID!) { result: dismissReport(input: { reportId: $id }) { userErrors { ...Refusal } } }`);
const TAKE_DOWN_BLOG = graphql(`mutation TakeDownBlog($id: ID!) { result: takeDownBlog(input: { blogId: $id }) { userErrors { ...Refusal } } }`);
const TAKE_DOWN_COMMENT = graphql(`mutation TakeDownComment($id: ID!) { result: takeDownComment(input: { commentId: $id }) { userErrors { ...Refusal } } }`);
const CLEAR_PROFILE = graphql(`mutation ClearProfile($id: ID!) { result: clearProfile(input: { userId: $id }) { userErrors { ...Refusal } } }`);
const SUSPEND = graphql(`
  mutation Suspend($input: SuspendUserInput!) { result: suspendUser(input: $input) { user { id isSuspended } userErrors { ...Refusal } } }
`);

const KINDS = { BLOG: "A post", COMMENT: "A comment", USER: "The profile", GROUP: "A group" };
const VERDICTS: Partial<Record<ReportOutcome, string>> = {
  DISMISSED: "Dismissed",
  TAKEN_DOWN: "Taken down",
  PROFILE_CLEARED: "Profile cleared",
  SUSPENDED: "User suspended",
};
const DAY = 24 * 60 * 60 * 1000;

/** The moderators' queue. */
export function Reports(): ReactNode {
  const query = useQuery(REPORTS);
  // A verdict settles every report on the same thing, so all that are shown about that user are read again.
  const reread = ({ evidence }: ReportFragment): Promise<unknown> => {
    const related = query.data!.reports!.edges.filter(({ node }) => !node.outcome && node.evidence.handle === evidence.handle);
    return client.query({ query: OUTCOMES, variables: { ids: related.slice(0, 100).map(({ node }) => node.id) }, fetchPolicy: "network-only" });
  };
  return (
    <>
      <Heading title="Reports"><Link className="button outline" to="suspended">Suspended users</Link></Heading>
      <Loaded query={query}>
        {({ reports }) => (
          <List connection={reports} fetchMore={query.fetchMore} empty="No report is waiting.">
            {({ node }) => <Report report={node} onVerdict={() => reread(node)} />}
          </List>
        )}
      </Loaded>
    </>
  );
}

function Report({ report, onVerdict }: { report: ReportFragment; onVerdict: () => Promise<unknown> }): ReactNode {
  const { kind, evidence, user, blog, comment, outcome } = report;
  const verdict = (label: string, give: () => Promise<unknown>): ReactNode => (
    <button className="outline" onClick={() => attempt(() => give().then(onVerdict))}>{label}</button>
  );
  const suspend = (userId: string): void => ask({
    title: `Suspend @${evidence.handle}?`,
    detail: "Their posts and comments are hidden, and they cannot act.",
    fields: (
      <>
        <label>Reason, which they are shown <textarea name="reason" required /></label>
        <label>Days, or empty for no end <input name="days" type="number" min={1} max={3650} /></label>
      </>
    ),
    action: "Suspend",
    onSubmit: ({ reason, days }) =>
      mutate(SUSPEND, { input: { userId, reason, endsAt: days ? new Date(Date.now() + Number(days) * DAY).toISOString() : null } }).then(onVerdict),
  });
  return (
    <article className="card" tabIndex={-1}>
      <header>
        <h2>{KINDS[kind]} of @{evidence.handle}</h2>
        <span className="when"><Time at={report.createdAt} /></span>
      </header>
      {/* The evidence is what the reporter saw. Images are listed, so that a moderator chooses whether to look. */}
      <blockquote>
        {evidence.title && <b dir="auto">{evidence.title}</b>}
        <p className="content" dir="auto">{evidence.content}</p>
        {evidence.imageUrls.map((url, i) => <a key={i} href={url} target="_blank" rel="noreferrer">Image {i + 1}</a>)}
      </blockquote>
      <p className="content">{report.reporter ? `@${report.reporter.handle}` : "A deleted user"} says: <bdi>{report.reason}</bdi></p>
      {blog && <p className="counts"><Link to={`/posts/${blog.id}`}>Open the post</Link></p>}
      <p className="chips" role="status">{outcome && <span>{VERDICTS[outcome] ?? "Settled"}</span>}</p>
      <div className="buttons">
        {!outcome && verdict("Dismiss", () => mutate(DISMISS, { id: report.id }))}
        {!outcome && kind === "BLOG" && blog && verdict("Take down", () => mutate(TAKE_DOWN_BLOG, { id: blog.id }))}
        {!outcome && comment && verdict("Take down", () => mutate(TAKE_DOWN_COMMENT, { id: comment.id }))}
        {!outcome && kind === "USER" && user && verdict("Clear profile", () => mutate(CLEAR_PROFILE, { id: user.id }))}
        {user && !user.isSuspended && <button className="outline danger" onClick={() => suspend(user.id)}>Suspend</button>}
      </div>
    </article>
  );
}
