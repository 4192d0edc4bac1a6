import { createContext, use } from "react";
import type { ViewerQuery } from "../gql/graphql";

export type Viewer = NonNullable<ViewerQuery["viewer"]>;

export const SessionContext = createContext<ViewerQuery | null>(null);

/** Returns the signed-in user. The shell shows a screen only when there is one. */
export function useViewer(): Viewer {
  return use(SessionContext)!.viewer!;
}

/** Returns what this server offers. */
export function useSettings(): NonNullable<ViewerQuery["settings"]> {
  return use(SessionContext)!.settings!;
}
