import type { ReactNode } from "react";
import type { ScreenQuery } from "../api/screen";
import { Problem } from "./Problem";

/** Shows a query's data, or why there is none. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: { query: ScreenQuery<Data>; children: (data: Data) => ReactNode }): ReactNode {
  return (
    <>
      {!!error && <Problem error={error} retry={refetch} />}
      {data ? children(data) : !error && <p className="end">Loading…</p>}
    </>
  );
}
