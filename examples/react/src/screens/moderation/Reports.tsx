import type { ReactNode } from "react";
import { Link } from "react-router";
import { pictureAt } from "../../api/files";
import { pathOfComment } from "../../comments/Comments";
import { graphql } from "../../gql";
import type { ReportFragment, ReportKind, ReportOutcome } from "../../gql/graphql";
import { Heading } from "../../ui/Heading";
import { Pages } from "../../ui/Pages";
import { Prose } from "../../ui/Prose";
import { useTabs } from "../../ui/Tabs";
import { Time } from "../../ui/Time";
import { Verdicts } from "./Verdicts";

const REPORTS = graphql(`
  query Reports($settled: Boolean!, $after: String) {
    reports(kinds: [BLOG, COMMENT, USER, GROUP], settled: $settled, after: $after) { edges { cursor node { ...Report } } pageInfo { ...Page } }
  }
  fragment Report on Report {
    id kind reason createdAt outcome
    evidence { handle title content imageUrls pollOptions }
    reporter { id handle } user { id handle isSuspended } blog { id } comment { id } group { id }
  }
`);

const KINDS: Record<ReportKind, string> = { BLOG: "A post", COMMENT: "A comment", USER: "The profile", GROUP: "A group" };
const OUTCOMES: Partial<Record<ReportOutcome, string>> = {
  DISMISSED: "Dismissed",
  TAKEN_DOWN: "Taken down",
  PROFILE_CLEARED: "Profile cleared",
  SUSPENDED: "User suspended",
};

/** The moderators' queue. */
export function Reports(): ReactNode {
  const [tab, tabs] = useTabs({ open: "Open", settled: "Settled" });
  return (
    <>
      <Heading title="Reports">{tabs}<Link className="button outline" to="suspended">Suspended users</Link></Heading>
      <Pages query={REPORTS} variables={{ settled: tab === "settled" }} select={(data) => data.reports} empty={`No report is ${tab}.`} end="There are no more reports.">
        {({ node }) => <Report report={node} />}
      </Pages>
    </>
  );
}

function Report({ report }: { report: ReportFragment }): ReactNode {
  const { kind, evidence, user, blog, comment, group, outcome } = report;
  return (
    <article className="card">
      <header>
        <h2>{KINDS[kind]}{kind !== "GROUP" && ` of @${evidence.handle}`}</h2>
        <span className="when"><Time at={report.createdAt} /></span>
      </header>
      {/* The evidence is what the reporter saw. Images are listed, so that a moderator chooses whether to look. */}
      <blockquote>
        {evidence.title && <b dir="auto">{evidence.title}</b>}
        <Prose text={[evidence.content, ...evidence.pollOptions].join("\n")} />
        {evidence.imageUrls.map((url, i) => <a key={i} href={pictureAt(url)} target="_blank" rel="noreferrer">Image {i + 1}</a>)}
      </blockquote>
      <p className="muted">{report.reporter ? `@${report.reporter.handle}` : "A deleted user"} says:</p>
      <Prose text={report.reason} />
      <p className="counts">
        {blog && <Link to={comment ? pathOfComment(blog.id, comment.id) : `/posts/${blog.id}`}>Open the {comment ? "comment" : "post"}</Link>}
        {group && <Link to={`/groups/${group.id}`}>Open the group</Link>}
        {user && <Link to={`/users/${user.handle}`}>Open the profile</Link>}
      </p>
      {outcome && <p className="chips"><span>{OUTCOMES[outcome] ?? "Settled"}</span></p>}
      <Verdicts report={report} />
    </article>
  );
}
