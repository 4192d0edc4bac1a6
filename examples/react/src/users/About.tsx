import type { ReactNode } from "react";
import { Link } from "react-router";
import { change, mutate } from "../api/mutate";
import { useScreenQuery } from "../api/screen";
import { graphql } from "../gql";
import type { AboutFragment } from "../gql/graphql";
import { Menu, type Item } from "../ui/Menu";
import { Prose } from "../ui/Prose";
import { counted } from "../ui/words";
import { FollowButton } from "./FollowButton";
import { Person } from "./Person";
import { ADD_TO_LIST, askToBlock, askToReport, mute, MUTE_REPOSTS, REMOVE_FOLLOWER, REMOVE_FROM_LIST, UNMUTE, UNMUTE_REPOSTS } from "./relations";

graphql(`
  fragment About on User { ...Person ...Relation bio isSuspended blogCount followerCount followingCount viewerLists { id name } }
`);

const COMMON = graphql(`query CommonCount($id: ID!) { commonFollows(userId: $id) { totalCount } }`);
const REPORT = graphql(`
  mutation ReportUser($id: ID!, $reason: String!) { result: reportUser(input: { userId: $id, reason: $reason }) { userErrors { ...Refusal } } }
`);

interface Props {
  user: AboutFragment;
  /** All of the viewer's lists. */
  lists: AboutFragment["viewerLists"];
}

/** The card at the top of a profile. */
export function About({ user, lists }: Props): ReactNode {
  return (
    <section className="card profile" aria-label="Profile">
      <header>
        <Person user={user} />
        {!user.isViewer && <UserMenu user={user} lists={lists} />}
      </header>
      <Prose text={user.bio ?? ""} />
      <p className="counts">
        <span>{counted(user.blogCount, "post")}</span>
        <Link to="followers">{counted(user.followerCount, "follower")}</Link>
        <Link to="following">{user.followingCount.toLocaleString()} following</Link>
        {!user.isViewer && <CommonFollows id={user.id} />}
      </p>
      <div className="row">
        <p className="chips" role="status">
          {user.isFollowingViewer && <span>Follows you</span>}
          {user.viewerIsMuting && <span>Muted</span>}
          {user.viewerIsMutingReposts && <span>Reposts muted</span>}
          {user.viewerLists.map((list) => <Link key={list.id} to={`/lists/${list.id}`}>{list.name}</Link>)}
        </p>
        {user.isViewer ? <Link className="button outline" to="/settings">Edit profile</Link> : <FollowButton user={user} />}
      </div>
    </section>
  );
}

function UserMenu({ user, lists }: Props): ReactNode {
  const { id } = user;
  const listItem = ({ id: listId, name }: Props["lists"][number]): Item =>
    user.viewerLists.some((list) => list.id === listId)
      ? [`Remove from ${name}`, () => change(REMOVE_FROM_LIST, { id, listId })]
      : [`Add to ${name}`, () => change(ADD_TO_LIST, { id, listId })];
  const items: Item[] = [
    ...lists.map(listItem),
    user.viewerIsMuting ? ["Unmute", () => change(UNMUTE, { id })] : ["Mute", () => mute(user)],
    user.viewerIsMutingReposts ? ["Unmute reposts", () => change(UNMUTE_REPOSTS, { id })] : ["Mute reposts", () => change(MUTE_REPOSTS, { id })],
    user.isFollowingViewer && ["Remove from your followers", () => change(REMOVE_FOLLOWER, { id })],
    !user.viewerIsBlocking && ["Block", () => askToBlock(user)],
    ["Report", () => askToReport(`@${user.handle}`, (reason) => mutate(REPORT, { id, reason }))],
  ];
  return <Menu label="More about this user" items={items} />;
}

function CommonFollows({ id }: { id: string }): ReactNode {
  const count = useScreenQuery(COMMON, { id }).data?.commonFollows?.totalCount;
  return !!count && <Link to="common">You both follow {count.toLocaleString()}</Link>;
}
