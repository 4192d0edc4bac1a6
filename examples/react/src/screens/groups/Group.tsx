import type { ReactNode } from "react";
import { Link } from "react-router";
import { change, mutate } from "../../api/mutate";
import { rereadScreen } from "../../api/screen";
import { IN_PUBLIC_GROUP } from "../../blogs/audience";
import { BlogList } from "../../blogs/BlogList";
import { PostComposer } from "../../blogs/PostComposer";
import { graphql } from "../../gql";
import type { GroupFragment } from "../../gql/graphql";
import { summaryOf } from "../../groups/GroupList";
import { WithGroup } from "../../groups/WithGroup";
import { Avatar } from "../../ui/Avatar";
import { Button } from "../../ui/Button";
import { Heading } from "../../ui/Heading";
import { Menu } from "../../ui/Menu";
import { Prose } from "../../ui/Prose";
import { ask } from "../../ui/Question";
import { counted } from "../../ui/words";
import { askToReport } from "../../users/relations";

const BLOGS = graphql(`query GroupBlogs($id: ID!, $after: String) { group(id: $id) { id blogs(after: $after) { ...Blogs } } }`);
const JOIN = graphql(`mutation Join($id: ID!) { result: joinGroup(input: { groupId: $id }) { userErrors { ...Refusal } } }`);
const LEAVE = graphql(`mutation Leave($id: ID!) { result: leaveGroup(input: { groupId: $id }) { userErrors { ...Refusal } } }`);
const REPORT = graphql(`
  mutation ReportGroup($id: ID!, $reason: String!) { result: reportGroup(input: { groupId: $id, reason: $reason }) { userErrors { ...Refusal } } }
`);

export function Group(): ReactNode {
  return <WithGroup>{(group, manages) => <Page group={group} manages={manages} />}</WithGroup>;
}

function Page({ group, manages }: { group: GroupFragment; manages: boolean }): ReactNode {
  const { id, requestCount } = group;
  const isMember = group.viewerRole === "ADMIN" || group.viewerRole === "MEMBER";
  const isClosed = group.isPrivate && !isMember && !manages;
  return (
    <>
      <Heading title={group.name} />
      <section className="card profile" aria-label="About the group">
        <header>
          <div className="person"><Avatar url={group.avatarUrl} name={group.name} />{summaryOf(group)}</div>
          <Menu label="More about this group" items={[["Report", () => askToReport("this group", (reason) => mutate(REPORT, { id, reason }))]]} />
        </header>
        <Prose text={group.description ?? ""} />
        <div className="row">
          <p className="counts">
            {!isClosed && <Link to="members">Members</Link>}
            {!!requestCount && <Link to="members?tab=REQUESTED">{counted(requestCount, "request")}</Link>}
            {manages && <Link to="settings">Group settings</Link>}
          </p>
          <JoinButton group={group} />
        </div>
      </section>
      {isMember && (
        <div className="card">
          {!group.isPrivate && <p className="muted small">{IN_PUBLIC_GROUP}</p>}
          <PostComposer label="Write to the group" groupId={id} onSent={rereadScreen} />
        </div>
      )}
      <BlogList query={BLOGS} variables={{ id }} select={(data) => data.group?.blogs} empty={isClosed ? "Only members see this group's posts." : "No posts yet."} />
    </>
  );
}

function JoinButton({ group: { id, isPrivate, viewerRole } }: { group: GroupFragment }): ReactNode {
  const leave = (): Promise<unknown> => change(LEAVE, { id });
  const askToLeave = (): void => ask({
    title: "Leave this group?",
    detail: `Your posts stay in it.${isPrivate ? " To come back, you need an admin's approval." : ""}`,
    action: "Leave",
    onSubmit: leave,
  });
  if (viewerRole === "BANNED") return <p className="warning">You are banned from this group.</p>;
  if (viewerRole === "REQUESTED") return <Button action={leave}>Withdraw request</Button>;
  if (viewerRole) return <Button action={askToLeave}>Leave</Button>;
  return <Button className="" action={() => change(JOIN, { id })}>{isPrivate ? "Ask to join" : "Join"}</Button>;
}
