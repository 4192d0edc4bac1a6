import { gql } from "@apollo/client";
import { useState } from "react";
import { client } from "./client";
import type { Payload } from "./types";

interface Actions {
  onUser: (mutation: string, userId: string) => Promise<boolean>;
  onBlog: (mutation: string, blogId: string, more?: object) => Promise<boolean>;
  problem?: { message: string };
}

/** Runs the mutations that take a user's or a blog's id. Each resolves to whether it worked. */
export function useAction(): Actions {
  const [problem, setProblem] = useState<{ message: string }>();
  const run = async (name: string, input: object, selection: string): Promise<boolean> => {
    const type = name[0].toUpperCase() + name.slice(1);
    const refusal = await client
      .mutate<{ result: Payload }>({
        mutation: gql`mutation ${type}($input: ${type}Input!) { result: ${name}(input: $input) { ${selection} userErrors { message } } }`,
        variables: { input },
        update: (cache) => {
          if ("userId" in input) {
            // A change between two users moves blogs in or out at any depth, so the lists are read again.
            for (const fieldName of ["feed", "rankedFeed", "suggestedUsers"]) cache.evict({ fieldName });
          }
        },
      })
      .then(({ data }) => data?.result.userErrors[0], (error: Error) => error);
    setProblem(refusal);
    return !refusal;
  };
  return {
    onUser: (name, userId) =>
      run(name, { userId }, "user { id followerCount viewerIsFollowing viewerIsMuting viewerIsBlocking } viewer { id followingCount }"),
    onBlog: (name, blogId, more) => run(name, { blogId, ...more }, "blog { id viewerHasHidden }"),
    problem,
  };
}
