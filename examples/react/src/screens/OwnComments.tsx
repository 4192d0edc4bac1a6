import type { ReactNode } from "react";
import { Link } from "react-router";
import { askToDeleteComment } from "../comments/Comment";
import { pathOfComment } from "../comments/Comments";
import { graphql } from "../gql";
import { Button } from "../ui/Button";
import { Heading } from "../ui/Heading";
import { Pages } from "../ui/Pages";
import { Prose } from "../ui/Prose";
import { Time } from "../ui/Time";

const OWN_COMMENTS = graphql(`
  query OwnComments($after: String) {
    ownComments(after: $after) {
      edges { cursor node { id: commentId content createdAt isTakenDown takeDownReason blog { id author { id handle } } } }
      pageInfo { ...Page }
    }
  }
`);

/** Lists the viewer's comments, even those on posts that they can no longer read. */
export function OwnComments(): ReactNode {
  return (
    <>
      <Heading title="Your comments" />
      <Pages query={OWN_COMMENTS} select={(data) => data.ownComments} empty="You have written no comment." end="There are no more comments.">
        {({ node: { id, blog, ...comment } }) => (
          <article className="card">
            <header>
              {blog ? <Link to={pathOfComment(blog.id, id)}>On a post by @{blog.author.handle}</Link> : <p className="muted">On a post that you cannot see</p>}
              <span className="when"><Time at={comment.createdAt} /></span>
              <Button className="quiet" action={() => askToDeleteComment(id)}>Delete</Button>
            </header>
            {comment.isTakenDown && <p className="warning">A moderator has taken this comment down. <bdi>{comment.takeDownReason}</bdi></p>}
            <Prose text={comment.content} />
          </article>
        )}
      </Pages>
    </>
  );
}
