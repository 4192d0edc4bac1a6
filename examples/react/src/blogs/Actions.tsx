import { Bookmark, MessageCircle, Repeat2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useNavigate } from "react-router";
import { change } from "../api/mutate";
import { graphql } from "../gql";
import type { BlogCardFragment } from "../gql/graphql";
import { Button } from "../ui/Button";
import { Menu } from "../ui/Menu";
import { counted } from "../ui/words";
import { Reactions } from "./Reactions";

graphql(`
  fragment Actions on Blog { ...Reactions commentCount repostCount viewerHasReposted viewerHasBookmarked }
  fragment ActionChange on BlogPayload { blog { ...Actions } userErrors { ...Refusal } }
`);

const BOOKMARK = graphql(`mutation Bookmark($id: ID!) { result: bookmarkBlog(input: { blogId: $id }) { ...ActionChange } }`);
const UNBOOKMARK = graphql(`mutation Unbookmark($id: ID!) { result: unbookmarkBlog(input: { blogId: $id }) { ...ActionChange } }`);
const REPOST = graphql(`mutation Repost($id: ID!) { result: repostBlog(input: { blogId: $id }) { blog { ...Actions } userErrors { ...Refusal } } }`);
const UNREPOST = graphql(`mutation Unrepost($id: ID!) { result: unrepostBlog(input: { blogId: $id }) { blog { ...Actions } userErrors { ...Refusal } } }`);

/** The row of buttons under a post. */
export function Actions({ blog }: { blog: BlogCardFragment }): ReactNode {
  const { id, viewerCanRepost: canRepost, viewerHasReposted: reposted, viewerHasBookmarked: bookmarked } = blog;
  const navigate = useNavigate();
  return (
    <footer>
      <Reactions blog={blog} />
      <Link className="quiet" to={`/posts/${id}`} aria-label={counted(blog.commentCount, "comment")}><MessageCircle /> {blog.commentCount}</Link>
      {(canRepost || reposted) && (
        <Menu
          label={`Repost or quote, ${blog.repostCount}`}
          className={reposted ? "on" : ""}
          items={[
            reposted ? ["Undo repost", () => change(UNREPOST, { id })] : ["Repost", () => change(REPOST, { id })],
            canRepost && ["Quote", () => navigate(`/posts/${id}/quote`)],
          ]}
        >
          <Repeat2 /> {blog.repostCount}
        </Menu>
      )}
      <Button className="quiet bookmark" aria-label="Bookmark" aria-pressed={bookmarked} action={() => change(bookmarked ? UNBOOKMARK : BOOKMARK, { id })}>
        <Bookmark />
      </Button>
    </footer>
  );
}
