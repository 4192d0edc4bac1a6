import type { ReactNode } from "react";
import { useNavigate, useParams } from "react-router";
import { useScreenQuery } from "../api/screen";
import { BlogBody } from "../blogs/BlogBody";
import { PostComposer } from "../blogs/PostComposer";
import { graphql } from "../gql";
import { Heading } from "../ui/Heading";
import { Loaded } from "../ui/Loaded";

const QUOTED = graphql(`query Quoted($id: ID!) { blog(id: $id) { ...BlogBody } }`);

export function Quote(): ReactNode {
  const id = useParams().id!;
  const navigate = useNavigate();
  return (
    <>
      <Heading title="Quote" />
      <Loaded query={useScreenQuery(QUOTED, { id })}>
        {({ blog }) => !blog ? <p className="end">This post is not available.</p> : (
          <div className="card">
            <blockquote><BlogBody blog={blog} /></blockquote>
            <PostComposer label="Add your own words" quoteOfId={id} onSent={(quoteId) => navigate(`/posts/${quoteId}`, { replace: true })} />
          </div>
        )}
      </Loaded>
    </>
  );
}
