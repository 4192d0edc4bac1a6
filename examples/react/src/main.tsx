import { gql, type TypedDocumentNode } from "@apollo/client";
import { ApolloProvider, useQuery } from "@apollo/client/react";
import { useSyncExternalStore, type ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { client, switchUser } from "./client";
import { Feed } from "./Feed";
import { ForYou } from "./ForYou";
import { LogIn } from "./LogIn";
import { Profile } from "./Profile";
import { PERSON, type Person } from "./types";
import { Problem } from "./widgets";

const VIEWER: TypedDocumentNode<{ viewer: Person | null }> = gql`
  query Viewer { viewer { ...Person } }
  ${PERSON}
`;

function onNavigate(listener: () => void): () => void {
  addEventListener("hashchange", listener);
  return () => removeEventListener("hashchange", listener);
}

function logOut(): void {
  void client.mutate({ mutation: gql`mutation LogOut { logOut { __typename } }` }).finally(() => switchUser(null));
}

function App(): ReactNode {
  const route = useSyncExternalStore(onNavigate, () => location.hash.slice(1));
  const { data, error } = useQuery(VIEWER);
  if (!data) return <Problem error={error} />;
  if (!data.viewer) return <LogIn />;
  const tab = (to: string, label: string): ReactNode => (
    <a href={`#${to}`} aria-current={route === to && "page"}>{label}</a>
  );
  return (
    <>
      <nav>
        <strong>Fanline</strong>
        {tab("", "Home")}
        {tab("for-you", "For you")}
        {tab(`@${data.viewer.handle}`, "Profile")}
        <button className="quiet" onClick={logOut}>Log out</button>
      </nav>
      <main key={route}>{route.startsWith("@") ? <Profile handle={route} /> : route === "for-you" ? <ForYou /> : <Feed />}</main>
    </>
  );
}

createRoot(document.getElementById("root")!).render(
  <ApolloProvider client={client}>
    <App />
  </ApolloProvider>,
);
