import type { OperationVariables, TypedDocumentNode } from "@apollo/client";
import { useQuery } from "@apollo/client/react";
import { useEffect, useEffectEvent, useState } from "react";
import { useNavigationType } from "react-router";

// A follow, a mute or a block moves posts in or out of lists at any depth, by rules that only the server knows.
// So the app does not edit its cached lists. After an act, it reads again whatever is on the screen.

const readers = new Set<() => Promise<unknown>>();

/** Makes the screen equal to a reload. It never fails, since each query shows its own error. */
export async function rereadScreen(): Promise<void> {
  await Promise.allSettled([...readers].map((reread) => reread()));
}

/** Makes a function part of rereadScreen for as long as the component is shown. */
export function useReread(reread: () => Promise<unknown>): void {
  const latest = useEffectEvent(reread);
  useEffect(() => {
    const reader = (): Promise<unknown> => latest();
    readers.add(reader);
    return () => void readers.delete(reader);
  }, []);
}

/** Tells whether the Back button brought the component. It then starts from the cache, so that the reader's place is there at once. */
export function useWentBack(): boolean {
  return useState(useNavigationType() === "POP")[0];
}

export interface ScreenQuery<Data> {
  /** Data that was read once stays through a later failure. */
  data?: Data;
  error?: unknown;
  refetch: () => Promise<unknown>;
}

/** Reads a query when a screen opens and after each act. In between, it follows the cache. */
export function useScreenQuery<Data, Variables extends OperationVariables>(
  query: TypedDocumentNode<Data, Variables>,
  variables: NoInfer<Variables>,
): ScreenQuery<Data> {
  const fetchPolicy = useWentBack() ? "cache-and-network" : "network-only";
  const { data, previousData, error, refetch } = useQuery(query as TypedDocumentNode<Data>, { variables, fetchPolicy, nextFetchPolicy: "cache-first" });
  useReread(() => refetch());
  return { data: (data ?? previousData) as Data | undefined, error, refetch: () => refetch() };
}
