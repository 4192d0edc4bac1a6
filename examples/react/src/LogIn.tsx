import { gql, type TypedDocumentNode } from "@apollo/client";
import { useMutation } from "@apollo/client/react";
import type { ReactNode } from "react";
import { switchUser } from "./client";
import type { Payload } from "./types";
import { Problem } from "./widgets";

const LOG_IN: TypedDocumentNode<{ logIn: Payload & { token: string | null } }, { input: object }> = gql`
  mutation LogIn($input: LogInInput!) { logIn(input: $input) { token userErrors { message } } }
`;

export function LogIn(): ReactNode {
  const [logIn, { data, error, loading }] = useMutation(LOG_IN, {
    onCompleted: ({ logIn }) => logIn.token && switchUser(logIn.token),
  });
  return (
    <form
      className="card login"
      onSubmit={(event) => {
        event.preventDefault();
        void logIn({ variables: { input: Object.fromEntries(new FormData(event.currentTarget)) } });
      }}
    >
      <h1>Fanline</h1>
      <p className="muted">The demo's users and blogs are generated.</p>
      <label>Handle <input name="handle" defaultValue="demo" required /></label>
      <label>Password <input name="password" type="password" defaultValue="demo-password" required /></label>
      <button disabled={loading}>Log in</button>
      <Problem error={error ?? data?.logIn.userErrors[0]} />
    </form>
  );
}
