import type { ReactNode } from "react";
import { Link } from "react-router";
import { Feed } from "../blogs/Feed";
import { PostComposer } from "../blogs/PostComposer";
import { Heading } from "../ui/Heading";
import { useTabs } from "../ui/Tabs";
import { Suggestions } from "../users/Suggestions";

const FILTERS = {
  everyone: { includeReposts: true, includeGroups: true, includeTags: true },
  mutuals: { includeReposts: true, mutualsOnly: true },
};

export function Home(): ReactNode {
  const [tab, tabs] = useTabs({ everyone: "Everyone", mutuals: "Mutuals" });
  return (
    <>
      <Heading title="Home">{tabs}</Heading>
      <Feed
        filter={FILTERS[tab]}
        resumes={tab === "everyone"}
        header={(showNewest) => <div className="card"><PostComposer label="What is new?" onSent={showNewest} /></div>}
        empty={<>No posts yet. Write one, or <Link to="/search">find people</Link> to follow.</>}
        whileEmpty={<Suggestions />}
      />
    </>
  );
}
