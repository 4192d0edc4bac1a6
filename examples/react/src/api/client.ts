import { ApolloClient, HttpLink } from "@apollo/client";
import { ErrorLink } from "@apollo/client/link/error";
import { GraphQLWsLink } from "@apollo/client/link/subscriptions";
import { createClient } from "graphql-ws";
import { cache } from "./cache";
import { codeOf } from "./errors";
import { switchUser, token } from "./session";

export const url: string = import.meta.env.VITE_FANLINE_URL ?? `${location.origin}/graphql`;
export const headers: Record<string, string> = token ? { Authorization: `Bearer ${token}` } : {};

const http = new HttpLink({
  uri: url,
  headers,
  // A server that hangs counts as one that is away.
  fetch: (input, init) => fetch(input, { ...init, signal: AbortSignal.timeout(15_000) }),
});

// Subscriptions over HTTP would each hold one of the six connections that all tabs share.
// The socket does not reconnect by itself, because useLive has to know that events may have been missed.
const socket = new GraphQLWsLink(createClient({ url: url.replace(/^http/, "ws"), connectionParams: headers, retryAttempts: 0 }));

const leaveDeadSession = new ErrorLink(({ error }) => {
  if (token && codeOf(error) === "UNAUTHENTICATED") switchUser(null);
});

export const client = new ApolloClient({
  cache,
  link: leaveDeadSession.split(({ operationType }) => operationType === "subscription", socket, http),
  // An event's query must not join one that was sent before the event happened.
  queryDeduplication: false,
  defaultOptions: { watchQuery: { notifyOnNetworkStatusChange: false } },
});
