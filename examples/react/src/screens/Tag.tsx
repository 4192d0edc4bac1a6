import type { ReactNode } from "react";
import { useParams } from "react-router";
import { change } from "../api/mutate";
import { useScreenQuery } from "../api/screen";
import { BlogList } from "../blogs/BlogList";
import { graphql } from "../gql";
import { Button } from "../ui/Button";
import { Heading } from "../ui/Heading";

const TAGGED = graphql(`query Tagged($tag: String!, $after: String) { taggedBlogs(tag: $tag, after: $after) { ...Blogs } }`);
const FOLLOWED = graphql(`query FollowedTags { viewer { id followedTags } }`);
const FOLLOW = graphql(`mutation FollowTag($tag: String!) { result: followTag(input: { tag: $tag }) { userErrors { ...Refusal } } }`);
export const UNFOLLOW_TAG = graphql(`mutation UnfollowTag($tag: String!) { result: unfollowTag(input: { tag: $tag }) { userErrors { ...Refusal } } }`);

/** Ignores case and width, as the server does. The detour through upper case makes "ß" equal to "ss". */
const compared = (tag: string): string => tag.normalize("NFKC").toUpperCase().toLowerCase();

export function Tag(): ReactNode {
  const tag = useParams().tag!;
  const followed = useScreenQuery(FOLLOWED, {}).data?.viewer?.followedTags?.map(compared);
  const follows = followed?.includes(compared(tag));
  return (
    <>
      <Heading title={`#${tag}`}>
        {followed && <Button className={follows ? "outline" : ""} action={() => change(follows ? UNFOLLOW_TAG : FOLLOW, { tag })}>{follows ? "Unfollow" : "Follow"}</Button>}
      </Heading>
      <BlogList query={TAGGED} variables={{ tag }} select={(data) => data.taggedBlogs} empty="No post has this tag." />
    </>
  );
}
