import { useState, type ReactNode } from "react";
import { useAction } from "./actions";
import type { Blog } from "./types";
import { Problem } from "./widgets";

export function Menu({ blog: { id, author } }: { blog: Blog }): ReactNode {
  const { onUser, onBlog, problem } = useAction();
  const [reported, setReported] = useState(false);
  const report = async (): Promise<void> => {
    const reason = prompt("What is wrong with this blog?");
    if (reason) setReported(await onBlog("reportBlog", id, { reason }));
  };
  return (
    <details name="menu">
      <summary aria-label="More">···</summary>
      <div className="card">
        <button className="quiet" onClick={() => onBlog("hideBlog", id)}>Hide this blog</button>
        <button className="quiet" onClick={() => onUser("muteUser", author.id)}>Mute @{author.handle}</button>
        <button className="quiet" onClick={() => onUser("blockUser", author.id)}>Block @{author.handle}</button>
        <button className="quiet" disabled={reported} onClick={report}>{reported ? "Reported" : "Report"}</button>
        <Problem error={problem} />
      </div>
    </details>
  );
}
