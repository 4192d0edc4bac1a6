import { tabs } from "./tabs.js";

const url = new URL("graphql", location.href).href;
const TOKEN = "fanline-token";

/**
 * Sends the token of the last logIn or signUp, unless the Headers pane gives one.
 * @type {typeof fetch}
 */
async function signedFetch(input, init) {
  const headers = new Headers(init?.headers);
  const token = sessionStorage.getItem(TOKEN);
  if (token && !headers.has("Authorization")) headers.set("Authorization", `Bearer ${token}`);
  const response = await fetch(input, { ...init, headers });
  const { data, errors } = await response.clone().json();
  const session = data?.logIn ?? data?.signUp;
  if (session?.token) {
    sessionStorage.setItem(TOKEN, session.token);
  } else if (data?.logOut || errors?.[0]?.extensions?.code === "UNAUTHENTICATED") {
    sessionStorage.removeItem(TOKEN);
    // A token from an earlier run of the server must not keep the schema from loading.
    if (token && !data?.logOut) return signedFetch(input, init);
  }
  return response;
}

const fetcher = (params, options) =>
  GraphiQL.createFetcher({
    url,
    fetch: signedFetch,
    enableIncrementalDelivery: false,
    subscriptionUrl: url.replace(/^http/, "ws"),
    wsConnectionParams: { Authorization: sessionStorage.getItem(TOKEN) ?? "" },
  })(params, options);

ReactDOM.createRoot(document.getElementById("playground")).render(
  React.createElement(GraphiQL, { fetcher, defaultTabs: tabs }),
);
