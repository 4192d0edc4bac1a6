import { Repeat2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { graphql } from "../gql";
import type { BlogBodyFragment, EntryFragment } from "../gql/graphql";
import { Actions } from "./Actions";
import { audiences } from "./audience";
import { BlogBody } from "./BlogBody";
import { BlogMenu } from "./BlogMenu";
import { ReactionCounts } from "./Reactions";

// An entry of a list is a post, or a repost that points to one.
graphql(`
  fragment BlogCard on Blog {
    ...BlogBody ...Actions content audience whoCanComment isPinned isQuote viewerCanRepost viewerHasHidden viewerIsMutingNotifications
    quoteOf { ...BlogBody }
    groups { id name isPrivate viewerRole }
    author { id viewerIsBlocking }
  }
  fragment Entry on Blog { ...BlogCard repostOf { ...BlogCard } }
`);

/** Shows an entry. The labels say why it is in its list. */
export function BlogCard({ entry, labels = [] }: { entry: EntryFragment; labels?: string[] }): ReactNode {
  const blog = entry.repostOf ?? entry;
  const isInGroup = blog.groups.length > 0;
  const isNarrow = blog.audience !== "EVERYONE" && (blog.author.isViewer || !isInGroup);
  const notes = [...labels, isNarrow && audiences(isInGroup)[blog.audience], blog.viewerHasHidden && "Hidden from your feeds"];
  return (
    <article className="card">
      {entry.repostOf && <p className="reposted muted"><Repeat2 size={16} /><bdi>{entry.author.displayName}</bdi> reposted</p>}
      <BlogBody blog={blog} menu={<BlogMenu blog={blog} />} />
      {blog.isQuote && <blockquote><Quoted blog={blog.quoteOf} /></blockquote>}
      <p className="chips">
        {blog.groups.map((group) => <Link key={group.id} to={`/groups/${group.id}`}>{group.name}</Link>)}
        {notes.map((note) => note && <span key={note}>{note}</span>)}
        <ReactionCounts blog={blog} />
      </p>
      <Actions blog={blog} />
    </article>
  );
}

function Quoted({ blog }: { blog: BlogBodyFragment | null }): ReactNode {
  if (!blog) return <p className="muted">The quoted post is not available.</p>;
  if (!blog.author.viewerIsMuting) return <BlogBody blog={blog} />;
  return <details><summary>A post by someone whom you have muted</summary><BlogBody blog={blog} /></details>;
}
