/**
 * Returns a function that gives the keyboard's focus back to where it is now. If that
 * element has gone by then, the focus goes to the next entry of its list, or else to the screen.
 */
export function rememberFocus(): () => void {
  const heirs = [document.activeElement];
  for (let entry = heirs[0]?.closest(".entry"); entry; entry = entry.nextElementSibling) heirs.push(entry);
  return () => {
    const heir = heirs.find((element) => element?.isConnected) ?? document.querySelector("main");
    (heir as HTMLElement | null)?.focus({ preventScroll: true });
  };
}
