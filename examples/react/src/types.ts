import { gql } from "@apollo/client";

export interface Person {
  id: string;
  handle: string;
  displayName: string;
}

export const PERSON = gql`
  fragment Person on User { id handle displayName }
`;

export interface Blog {
  id: string;
  content: string;
  createdAt: string;
  likeCount: number;
  viewerHasLiked: boolean;
  viewerHasHidden: boolean;
  author: Person & { isViewer: boolean };
}

export const BLOG = gql`
  fragment BlogCard on Blog { id content createdAt likeCount viewerHasLiked viewerHasHidden author { ...Person isViewer } }
  ${PERSON}
`;

export interface PageInfo {
  hasNextPage: boolean;
  startCursor?: string | null;
  endCursor: string | null;
}

export interface Connection<Node, Edge = object> {
  edges: (Edge & { cursor: string; node: Node })[];
  pageInfo: PageInfo;
}

export interface Payload {
  userErrors: { message: string }[];
}
