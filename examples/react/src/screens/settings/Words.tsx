import type { ReactNode } from "react";
import { Link } from "react-router";
import { change } from "../../api/mutate";
import { useScreenQuery } from "../../api/screen";
import { pathOfTag } from "../../blogs/Text";
import { graphql } from "../../gql";
import { Button } from "../../ui/Button";
import { Form } from "../../ui/Form";
import { Heading } from "../../ui/Heading";
import { Loaded } from "../../ui/Loaded";
import { UNFOLLOW_TAG } from "../Tag";

const WORDS = graphql(`query Words { viewer { id mutedWords followedTags } }`);
const MUTE = graphql(`mutation MuteWord($word: String!) { result: muteWord(input: { word: $word }) { userErrors { ...Refusal } } }`);
const UNMUTE = graphql(`mutation UnmuteWord($word: String!) { result: unmuteWord(input: { word: $word }) { userErrors { ...Refusal } } }`);

export function Words(): ReactNode {
  return (
    <>
      <Heading title="Words and tags" />
      <Loaded query={useScreenQuery(WORDS, {})}>
        {({ viewer }) => (
          <>
            <section className="card">
              <h2>Muted words</h2>
              <Form action="Mute" resets onSubmit={({ word }) => change(MUTE, { word })}>
                <label>A word or a phrase to keep out of your feeds <input name="word" required /></label>
              </Form>
              {viewer?.mutedWords?.map((word) => (
                <div key={word} className="row"><bdi>{word}</bdi><Button aria-label={`Unmute ${word}`} action={() => change(UNMUTE, { word })}>Unmute</Button></div>
              ))}
            </section>
            <section className="card">
              <h2>Followed tags</h2>
              <p className="muted">Their posts appear in Home. To follow a tag, tap it in a post.</p>
              {viewer?.followedTags?.map((tag) => (
                <div key={tag} className="row">
                  <Link to={pathOfTag(tag)}>#{tag}</Link>
                  <Button aria-label={`Unfollow #${tag}`} action={() => change(UNFOLLOW_TAG, { tag })}>Unfollow</Button>
                </div>
              ))}
            </section>
          </>
        )}
      </Loaded>
    </>
  );
}
