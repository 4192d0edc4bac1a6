import type { ReactNode } from "react";
import { useOpened } from "./useOpened";

/** Shows what a user wrote, and folds it if it is long. The children, if there are any, are the text with its links. */
export function Prose({ text, children = text }: { text: string; children?: ReactNode }): ReactNode {
  const [isOpen, setIsOpen] = useOpened(text);
  const isLong = text.length > 1000 || text.split("\n", 13).length > 12;
  if (!text) return null;
  return (
    <>
      <p className={isLong && !isOpen ? "content folded" : "content"} dir="auto">{children}</p>
      {isLong && <button className="quiet more" aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>{isOpen ? "Show less" : "Show more"}</button>}
    </>
  );
}
