import { useRef, type ComponentProps, type MouseEvent, type ReactNode } from "react";
import { attempt } from "../api/mutate";

/** Runs an action once. A double click's second half would otherwise undo the first, or hit the entry that has moved up. */
export function Button({ action, ...rest }: { action: () => unknown } & ComponentProps<"button">): ReactNode {
  const busy = useRef(false);
  const onClick = async (event: MouseEvent): Promise<void> => {
    if (busy.current || event.detail > 1) return;
    busy.current = true;
    await attempt(action);
    busy.current = false;
  };
  return <button type="button" className="outline" onClick={onClick} {...rest} />;
}
