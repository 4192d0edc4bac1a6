import { useState } from "react";
import { useLocation } from "react-router";

const opened = new Set<string>();

/** Holds whether the reader has unfolded something. Back finds it as it was, so that the page has its old height. */
export function useOpened(name: string): [boolean, (isOpen: boolean) => void] {
  const key = `${useLocation().key} ${name}`;
  const [isOpen, setIsOpen] = useState(() => opened.has(key));
  const set = (next: boolean): void => {
    if (next) opened.add(key);
    else opened.delete(key);
    setIsOpen(next);
  };
  return [isOpen, set];
}
