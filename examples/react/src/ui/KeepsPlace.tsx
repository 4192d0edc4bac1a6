import { Component, type ReactNode, type RefObject } from "react";
import { rememberFocus } from "./focus";

interface Props {
  /** The element whose children are a list's entries. */
  frame: RefObject<HTMLElement | null>;
  children: ReactNode;
}

/**
 * Keeps the entries on the screen where they are, however much comes or goes above them.
 * It is a class because no hook runs just before React changes the page.
 */
export class KeepsPlace extends Component<Props> {
  getSnapshotBeforeUpdate(): () => void {
    const [restorePlace, restoreFocus] = [rememberPlace(this.props.frame.current!), rememberFocus()];
    const focused = document.activeElement;
    return () => {
      restorePlace();
      if (!focused?.isConnected) restoreFocus();
    };
  }

  componentDidUpdate(_props: Props, _state: unknown, restore: () => void): void {
    restore();
  }

  render(): ReactNode {
    return this.props.children;
  }
}

function rememberPlace(frame: HTMLElement): () => void {
  if (frame.getBoundingClientRect().top >= 0) return () => {}; // A reader at the top of a list sees what arrives there.
  const places = [...frame.children].map((entry) => ({ entry, box: entry.getBoundingClientRect() })).filter(({ box }) => box.bottom > 0);
  return () => {
    const kept = places.find(({ entry }) => entry.isConnected && entry.clientHeight > 0);
    if (!kept) return;
    const top = kept.box.top < innerHeight ? kept.box.top : places[0].box.top; // If all that was in view has gone, what follows moves up.
    const moved = kept.entry.getBoundingClientRect().top - top;
    if (Math.abs(moved) >= 1) scrollBy(0, moved);
  };
}
