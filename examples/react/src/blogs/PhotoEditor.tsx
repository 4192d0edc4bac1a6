import { X } from "lucide-react";
import type { ReactNode } from "react";
import { pictureAt } from "../api/files";
import type { DraftEditor } from "./drafts";

/** Previews the photos of a draft, each with a field for its alt text. */
export function PhotoEditor({ draft: { photos = [] }, edit }: DraftEditor): ReactNode {
  const describe = (id: string, alt: string): void => edit((now) => ({ photos: now.photos?.map((photo) => (photo.id === id ? { ...photo, alt } : photo)) }));
  const remove = (id: string): void => edit((now) => ({ photos: now.photos?.filter((photo) => photo.id !== id) }));
  return photos.map(({ id, url, alt }, i) => (
    <div key={id} className="preview">
      <img src={pictureAt(url)} alt={`Preview of photo ${i + 1}`} />
      <textarea
        aria-label={`Description of photo ${i + 1}`}
        placeholder="Describe it for people who cannot see it"
        dir="auto"
        value={alt}
        onChange={({ target }) => describe(id, target.value)}
      />
      <button type="button" className="quiet" aria-label={`Remove photo ${i + 1}`} onClick={() => remove(id)}><X /></button>
    </div>
  ));
}
