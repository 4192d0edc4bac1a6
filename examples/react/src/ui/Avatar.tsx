import type { ReactNode } from "react";
import { pictureAt } from "../api/files";

/** Shows the picture of a user or a group, or else the first letter of its name. */
export function Avatar({ url, name }: { url: string | null; name: string }): ReactNode {
  if (url) return <img className="avatar" src={pictureAt(url)} alt="" referrerPolicy="no-referrer" />;
  const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  return <span className="avatar" aria-hidden style={{ background: `oklch(0.48 0.11 ${hue})` }}>{[...name][0]}</span>;
}
