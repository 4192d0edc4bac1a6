import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import { toast } from "sonner";
import { graphql } from "../gql";
import type { RefusalFragment } from "../gql/graphql";
import { client } from "./client";
import { explain, isAway, Refusal } from "./errors";
import { rereadScreen } from "./screen";

graphql(`
  fragment Refusal on UserError { code field }
`);

interface Payload {
  userErrors: RefusalFragment[];
}

/**
 * Runs a mutation whose one field has the alias "result", and returns that payload. A user error
 * is thrown as a Refusal. If an optimistic payload is given, it shows until the server answers.
 * Use it where the payload holds all that changes, as for a like. Otherwise use change.
 */
export async function mutate<Result extends Payload, Variables extends OperationVariables>(
  mutation: TypedDocumentNode<{ result: Result | null }, Variables>,
  variables: NoInfer<Variables>,
  optimistic?: NoInfer<Result>,
): Promise<Result> {
  try {
    const { data } = await client.mutate({
      mutation: mutation as TypedDocumentNode<{ result: Payload }, OperationVariables>,
      variables,
      optimisticResponse: optimistic && { result: optimistic },
    });
    const [refusal] = data!.result.userErrors;
    if (refusal) throw new Refusal(refusal.code, refusal.field);
    return data!.result as Result;
  } catch (error) {
    if (!isAway(error)) await rereadScreen(); // A refusal often means that the screen is out of date.
    throw error;
  }
}

/** Runs a mutation as mutate does, and then reads the screen again. */
export const change: typeof mutate = async (mutation, variables, optimistic) => {
  const result = await mutate(mutation, variables, optimistic);
  await rereadScreen();
  return result;
};

/** Runs what a button does, and shows a failure as a toast. */
export async function attempt(action: () => unknown): Promise<void> {
  try {
    await action();
  } catch (error) {
    toast.error(explain(error));
  }
}

/** Says what was done, and offers to take it back. */
export function offerUndo(done: string, undo: () => Promise<unknown>): void {
  toast(done, { duration: 10_000, action: { label: "Undo", onClick: () => void attempt(undo) } });
}
