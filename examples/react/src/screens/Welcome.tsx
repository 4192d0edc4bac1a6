import { useState, type ReactNode } from "react";
import { mutate } from "../api/mutate";
import { switchUser } from "../api/session";
import { graphql } from "../gql";
import { Form, type Values } from "../ui/Form";
import { Heading } from "../ui/Heading";

const LOG_IN = graphql(`mutation LogIn($input: LogInInput!) { result: logIn(input: $input) { token userErrors { ...Refusal } } }`);
const SIGN_UP = graphql(`mutation SignUp($input: SignUpInput!) { result: signUp(input: $input) { token userErrors { ...Refusal } } }`);

export function Welcome(): ReactNode {
  const [isNew, setIsNew] = useState(false);
  const enter = async ({ handle, password, displayName }: Values): Promise<void> => {
    const session = isNew
      ? await mutate(SIGN_UP, { input: { handle, password, displayName: displayName || null } })
      : await mutate(LOG_IN, { input: { handle, password } });
    switchUser(session.token);
  };
  const other = <button type="button" className="outline" onClick={() => setIsNew(!isNew)}>{isNew ? "I have an account" : "Create an account"}</button>;
  return (
    <main className="welcome">
      <div className="card">
        <Heading title="Welcome" />
        <p className="muted">On the demo, whose users and posts are generated, log in as <b>demo</b> with the password <b>demo-password</b>.</p>
        <Form action={isNew ? "Sign up" : "Log in"} onSubmit={enter} aside={other}>
          {isNew && <label>Name <input name="displayName" autoComplete="name" autoFocus /></label>}
          <label>Handle <input name="handle" autoComplete="username" autoCapitalize="none" required /></label>
          <label>Password <input name="password" type="password" autoComplete={isNew ? "new-password" : "current-password"} required /></label>
        </Form>
      </div>
    </main>
  );
}
