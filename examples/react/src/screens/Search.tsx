import type { ReactNode } from "react";
import { Link, useSearchParams } from "react-router";
import { useDebounceCallback } from "usehooks-ts";
import { useScreenQuery } from "../api/screen";
import { BlogCard } from "../blogs/BlogCard";
import { NO_MORE_POSTS } from "../blogs/BlogList";
import { pathOfTag } from "../blogs/Text";
import { graphql } from "../gql";
import { GroupList } from "../groups/GroupList";
import { Heading } from "../ui/Heading";
import { Pages } from "../ui/Pages";
import { useTabs } from "../ui/Tabs";
import { counted } from "../ui/words";
import { Suggestions } from "../users/Suggestions";
import { UserList } from "../users/UserList";
import { useSettings } from "../users/viewer";

const PEOPLE = graphql(`
  query SearchPeople($text: String!, $after: String) { searchUsers(prefix: $text, includeNames: true, after: $after) { ...Users } }
`);
const POSTS = graphql(`
  query SearchPosts($text: String!, $after: String) {
    searchBlogs(query: $text, after: $after) { isComplete edges { cursor node { ...Entry } } pageInfo { ...Page } }
  }
`);
const GROUPS = graphql(`query SearchGroups($text: String!, $after: String) { searchGroups(prefix: $text, after: $after) { ...Groups } }`);
const TRENDS = graphql(`query Trends { trendingTags(first: 8) { tag authorCount } }`);

export function Search(): ReactNode {
  const { hasSearch, hasGroups } = useSettings();
  const [tab, tabs] = useTabs({ people: "People", posts: hasSearch && "Posts", groups: hasGroups && "Groups" });
  const [parameters, setParameters] = useSearchParams();
  const searchSoon = useDebounceCallback(setParameters, 200);
  const text = parameters.get("q")?.trim() ?? "";
  const results = (): ReactNode => {
    if (tab === "groups") return <GroupList query={GROUPS} variables={{ text }} select={(data) => data.searchGroups} empty="No group has such a name." />;
    if (!text) return <><Trends /><Suggestions /></>;
    if (/^#\S+$/.test(text)) return <p className="end"><Link to={pathOfTag(text.slice(1))}>Posts tagged {text}</Link></p>;
    if (tab === "posts") return <Posts text={text} />;
    return <UserList query={PEOPLE} variables={{ text }} select={(data) => data.searchUsers} empty="Nobody has such a name." />;
  };
  return (
    <>
      <Heading title="Search">{tabs}</Heading>
      <div className="card" role="search">
        <label>
          {{ people: "A name, a handle or a #hashtag", posts: 'Words, a "phrase" or a #hashtag', groups: "A group's name" }[tab]}
          <input type="search" defaultValue={text} onChange={(event) => searchSoon({ tab, q: event.target.value }, { replace: true })} />
        </label>
      </div>
      {results()}
    </>
  );
}

function Posts({ text }: { text: string }): ReactNode {
  return (
    <Pages
      query={POSTS}
      variables={{ text }}
      select={(data) => data.searchBlogs}
      above={({ isComplete }) => !isComplete && <p className="end">Some older posts cannot be found yet.</p>}
      empty="No post has those words."
      end={NO_MORE_POSTS}
    >
      {({ node }) => <BlogCard entry={node} />}
    </Pages>
  );
}

function Trends(): ReactNode {
  const trends = useScreenQuery(TRENDS, {}).data?.trendingTags;
  return !!trends?.length && (
    <section className="card" aria-label="Trending">
      <h2>Trending</h2>
      <p className="counts">
        {trends.map(({ tag, authorCount }) => <span key={tag}><Link to={pathOfTag(tag)}>#{tag}</Link> <small className="muted">{counted(authorCount, "person", "people")}</small></span>)}
      </p>
    </section>
  );
}
