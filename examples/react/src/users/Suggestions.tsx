import type { ReactNode } from "react";
import { useScreenQuery } from "../api/screen";
import { graphql } from "../gql";
import { FollowButton } from "./FollowButton";
import { Person } from "./Person";

const SUGGESTIONS = graphql(`
  query Suggestions { suggestedUsers(first: 3) { edges { cursor node { ...Person ...Relation } } } }
`);

export function Suggestions(): ReactNode {
  const edges = useScreenQuery(SUGGESTIONS, {}).data?.suggestedUsers?.edges;
  if (!edges?.length) return null;
  return (
    <section className="card" aria-label="Who to follow">
      <h2>Who to follow</h2>
      {edges.map(({ node }) => <div key={node.id} className="row"><Person user={node} /><FollowButton user={node} /></div>)}
    </section>
  );
}
