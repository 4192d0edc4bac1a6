import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { mutate } from "../api/mutate";
import { graphql } from "../gql";
import type { PollFragment } from "../gql/graphql";
import { Button } from "../ui/Button";
import { counted } from "../ui/words";

const VOTE = graphql(`
  mutation Vote($id: ID!, $options: [Int!]!) {
    result: vote(input: { blogId: $id, options: $options }) { blog { id poll { ...Poll } } userErrors { ...Refusal } }
  }
  fragment Poll on Poll { id allowsMultiple endsAt isClosed voterCount options { text voteCount viewerHasVoted } }
`);

const endFormat = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** Tapping an option votes for it, and tapping it again withdraws that. Results show after a vote, and to the author. */
export function Poll({ blogId, poll, isOwn }: { blogId: string; poll: PollFragment; isOwn: boolean }): ReactNode {
  const { options, voterCount, isClosed, allowsMultiple } = poll;
  const chosen = options.flatMap((option, i) => (option.viewerHasVoted ? [i] : []));
  const showsResults = isClosed || isOwn || chosen.length > 0;
  const toggled = (i: number): number[] => (chosen.includes(i) ? chosen.filter((other) => other !== i) : [...(allowsMultiple ? chosen : []), i]);
  // The choice shows at once, so that a second tap adds to the first. The counts follow with the answer.
  const vote = (next: number[]): Promise<unknown> => {
    const expected = { ...poll, options: options.map((option, i) => ({ ...option, viewerHasVoted: next.includes(i) })) };
    return mutate(VOTE, { id: blogId, options: next }, { __typename: "BlogPayload", blog: { __typename: "Blog", id: blogId, poll: expected }, userErrors: [] });
  };
  return (
    <div className="poll" role="group" aria-label="Poll">
      {options.map(({ text, voteCount, viewerHasVoted }, i) => {
        const share = showsResults ? `${Math.round((100 * voteCount) / (voterCount || 1))}%` : "";
        return (
          <Button key={i} className="option" style={{ backgroundSize: `${share || 0} 100%` }} aria-pressed={viewerHasVoted} disabled={isClosed} action={() => vote(toggled(i))}>
            <bdi>{text}</bdi> {viewerHasVoted && <Check size={16} />} <b>{share}</b>
          </Button>
        );
      })}
      <p className="muted small">
        {counted(voterCount, "voter")} · {isClosed ? "Ended" : `Ends ${endFormat.format(new Date(poll.endsAt))}`}{allowsMultiple && " · Choose any number"}
      </p>
    </div>
  );
}
