import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Ellipsis } from "lucide-react";
import { useRef, type ReactNode } from "react";
import { attempt } from "../api/mutate";

/** A label and what choosing it does. An item that does not apply is false. */
export type Item = [label: string, action: () => unknown] | false;

interface Props {
  label: string;
  items: Item[];
  className?: string;
  children?: ReactNode;
}

export function Menu({ label, items, className = "", children = <Ellipsis /> }: Props): ReactNode {
  const trigger = useRef<HTMLButtonElement>(null);
  const chosen = useRef<() => unknown>(null);
  // The action waits until the menu has closed, so that a dialog can take the focus from the button and give it back.
  const runChosen = (event: Event): void => {
    if (!chosen.current) return;
    event.preventDefault();
    trigger.current?.focus({ preventScroll: true });
    void attempt(chosen.current);
    chosen.current = null;
  };
  return (
    <Dropdown.Root modal={false}>
      <Dropdown.Trigger ref={trigger} className={`quiet ${className}`} aria-label={label}>{children}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className="menu" align="end" collisionPadding={8} onCloseAutoFocus={runChosen}>
          {items.filter((item) => !!item).map(([text, action], i) => (
            <Dropdown.Item key={i} onSelect={() => (chosen.current = action)}>{text}</Dropdown.Item>
          ))}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}
