import type { ReactNode } from "react";
import { useParams } from "react-router";
import { useScreenQuery } from "../api/screen";
import { BlogCard } from "../blogs/BlogCard";
import { Comments } from "../comments/Comments";
import { graphql } from "../gql";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";

const POST = graphql(`query Post($id: ID!) { blog(id: $id) { ...Entry viewerCanComment } }`);

export function Post(): ReactNode {
  return (
    <>
      <Heading title="Post" />
      <Loaded query={useScreenQuery(POST, { id: useParams().id! })}>
        {({ blog }) => blog ? <><BlogCard entry={blog} /><Comments blog={blog} /></> : <p className="end">This post is not available.</p>}
      </Loaded>
    </>
  );
}
