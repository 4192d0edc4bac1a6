import { gql, type TypedDocumentNode } from "@apollo/client";
import { useMutation } from "@apollo/client/react";
import { useState, type ReactNode } from "react";
import type { Payload } from "./types";
import { Problem } from "./widgets";

interface Draft {
  content: string;
  idempotencyKey: string;
}

const CREATE: TypedDocumentNode<{ createBlog: Payload }, { input: Draft }> = gql`
  mutation Create($input: CreateBlogInput!) { createBlog(input: $input) { userErrors { message } } }
`;

// A draft keeps its key until it changes, so posting again after a time-out makes no second blog.
const draftOf = (content: string): Draft => ({ content, idempotencyKey: crypto.randomUUID() });

export function Composer({ onPosted }: { onPosted: () => void }): ReactNode {
  const [draft, setDraft] = useState(draftOf(""));
  const [create, { data, error, loading }] = useMutation(CREATE, {
    onCompleted: ({ createBlog }) => {
      if (createBlog.userErrors.length > 0) return;
      setDraft(draftOf(""));
      onPosted();
    },
  });
  return (
    <div className="card composer">
      <textarea
        aria-label="Your blog"
        placeholder="What are you working on?"
        value={draft.content}
        onChange={(event) => setDraft(draftOf(event.target.value))}
      />
      <button disabled={loading || !draft.content.trim()} onClick={() => create({ variables: { input: draft } })}>Post</button>
      <Problem error={error ?? data?.createBlog.userErrors[0]} />
    </div>
  );
}
