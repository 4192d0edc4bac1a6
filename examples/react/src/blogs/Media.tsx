import type { ReactNode } from "react";
import { pictureAt } from "../api/files";
import { graphql } from "../gql";
import type { MediumFragment } from "../gql/graphql";

graphql(`
  fragment Medium on Media { kind url thumbnailUrl width height alt }
`);

/** Shows a post's pictures and videos. Each has its size before it loads, so the page does not jump. */
export function Media({ media }: { media: MediumFragment[] }): ReactNode {
  if (media.length === 0) return null;
  const show = ({ kind, url, thumbnailUrl, width, height, alt }: MediumFragment, i: number): ReactNode => {
    const style = media.length === 1 && width && height ? { aspectRatio: Math.min(Math.max(width / height, 1), 3) } : undefined;
    if (kind === "VIDEO") return <video key={i} src={url} poster={thumbnailUrl ?? undefined} aria-label={alt ?? "A video"} style={style} controls preload="none" />;
    return (
      <a key={i} href={pictureAt(url)} target="_blank" rel="noreferrer">
        <img src={pictureAt(thumbnailUrl ?? url)} alt={alt ?? `Image ${i + 1} of the post`} style={style} loading="lazy" referrerPolicy="no-referrer" />
      </a>
    );
  };
  return <div className="media">{media.map(show)}</div>;
}
