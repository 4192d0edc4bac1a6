import { Fragment, type ReactNode } from "react";
import { Link } from "react-router";
import { graphql } from "../gql";
import type { PartFragment } from "../gql/graphql";
import { Prose } from "../ui/Prose";

graphql(`
  fragment Part on TextPart { kind text tag user { id handle } }
`);

/** Shows what a user wrote. React escapes every part, and the server finds only http and https links. */
export function Text({ parts }: { parts: PartFragment[] }): ReactNode {
  return <Prose text={parts.map((part) => part.text).join("")}>{parts.map((part, i) => <Fragment key={i}>{show(part)}</Fragment>)}</Prose>;
}

function show({ kind, text, tag, user }: PartFragment): ReactNode {
  if (kind === "MENTION" && user) return <Link to={`/users/${user.handle}`}>{text}</Link>;
  if (kind === "HASHTAG" && tag) return <Link to={pathOfTag(tag)}>{text}</Link>;
  if (kind === "LINK") return <a href={text} target="_blank" rel="nofollow noreferrer ugc">{text}</a>;
  return text; // This also covers kinds that a later server adds.
}

export function pathOfTag(tag: string): string {
  return `/tags/${encodeURIComponent(tag)}`;
}
