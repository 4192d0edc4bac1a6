import type { ReactNode } from "react";
import { Link } from "react-router";
import { change } from "../../api/mutate";
import { useScreenQuery } from "../../api/screen";
import { graphql } from "../../gql";
import { Form } from "../../ui/Form";
import { Heading } from "../../ui/Heading";
import { Loaded } from "../../ui/Loaded";
import { counted } from "../../ui/words";

const LISTS = graphql(`query Lists { viewer { id lists { id name memberCount } } }`);
const CREATE = graphql(`mutation CreateList($name: String!) { result: createList(input: { name: $name }) { userErrors { ...Refusal } } }`);

export function Lists(): ReactNode {
  return (
    <>
      <Heading title="Lists" />
      <section className="card">
        <p className="muted">A list is a feed of the people whom you put on it, from the menu of their profile. Nobody else sees it.</p>
        <Form action="Create" resets onSubmit={({ name }) => change(CREATE, { name })}>
          <label>Name of a new list <input name="name" required /></label>
        </Form>
      </section>
      <Loaded query={useScreenQuery(LISTS, {})}>
        {({ viewer }) => viewer?.lists?.map(({ id, name, memberCount }) => (
          <Link key={id} className="card row summary" to={id}>
            <b><bdi>{name}</bdi></b>
            <span className="muted">{counted(memberCount, "person", "people")}</span>
          </Link>
        ))}
      </Loaded>
    </>
  );
}
