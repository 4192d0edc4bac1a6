import { CombinedGraphQLErrors } from "@apollo/client";
import { WORDS } from "./errorWords";

/** Something that the server would not do, and that the person can act on. Nothing was changed. */
export class Refusal extends Error {
  constructor(readonly code: string, readonly field: string | null = null) {
    super(code);
  }
}

/** Returns the code with which the server answered, or UNAVAILABLE if it gave no answer. */
export function codeOf(error: unknown): string {
  if (error instanceof Refusal) return error.code;
  return CombinedGraphQLErrors.is(error) ? String(error.errors[0]?.extensions?.code) : "UNAVAILABLE";
}

/** Tells whether the server gave no answer or could not reach its database, so that trying again may help. */
export function isAway(error: unknown): boolean {
  return codeOf(error) === "UNAVAILABLE";
}

/** Returns a sentence to show for an error. */
export function explain(error: unknown): string {
  const words = WORDS[codeOf(error)];
  const field = error instanceof Refusal && error.field;
  return (field && words?.[field]) || words?.otherwise || "Something went wrong.";
}
