import { ApolloClient, ApolloLink, CombinedGraphQLErrors, HttpLink, InMemoryCache } from "@apollo/client";
import { SetContextLink } from "@apollo/client/link/context";
import { ErrorLink } from "@apollo/client/link/error";
import { relayStylePagination } from "@apollo/client/utilities";

const TOKEN = "fanline-token";

/** Starts the app afresh, so that nothing cached for one user is shown to the next. */
export function switchUser(token: string | null): void {
  if (token) sessionStorage.setItem(TOKEN, token);
  else sessionStorage.removeItem(TOKEN);
  location.reload();
}

const authorize = new SetContextLink(() => {
  const token = sessionStorage.getItem(TOKEN);
  return token ? { headers: { authorization: `Bearer ${token}` } } : {};
});

const logOutWhenRefused = new ErrorLink(({ error }) => {
  const refused = CombinedGraphQLErrors.is(error) && error.errors[0]?.extensions?.code === "UNAUTHENTICATED";
  if (refused) switchUser(null);
});

export const client = new ApolloClient({
  // HttpLink carries subscriptions too, as multipart responses.
  link: ApolloLink.from([
    logOutWhenRefused,
    authorize,
    new HttpLink({ uri: import.meta.env.VITE_FANLINE_URL ?? "http://127.0.0.1:8080/graphql" }),
  ]),
  cache: new InMemoryCache({
    typePolicies: {
      Query: { fields: { feed: relayStylePagination(), rankedFeed: relayStylePagination() } },
      User: { fields: { blogs: relayStylePagination() } },
    },
  }),
});
