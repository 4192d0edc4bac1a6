import type { ReactNode } from "react";
import { Link, useSearchParams } from "react-router";

/**
 * Returns the tab that the address names, and the links that choose one.
 * The labels are keyed by tab. The first is the default, and one that is false is left out.
 */
export function useTabs<Tab extends string>(labels: Record<Tab, string | false>): [Tab, ReactNode] {
  const [parameters] = useSearchParams();
  const tabs = (Object.keys(labels) as Tab[]).filter((tab) => labels[tab]);
  const current = tabs.find((tab) => tab === parameters.get("tab")) ?? tabs[0];
  const link = (tab: Tab): ReactNode => (
    <Link key={tab} to={`?${new URLSearchParams({ ...Object.fromEntries(parameters), tab })}`} aria-current={tab === current}>{labels[tab]}</Link>
  );
  return [current, tabs.length > 1 && <div className="tabs">{tabs.map(link)}</div>];
}
