import { ChartNoAxesColumn, ImagePlus } from "lucide-react";
import type { ReactNode } from "react";
import { mutate } from "../api/mutate";
import { graphql } from "../gql";
import type { Audience, Commenters } from "../gql/graphql";
import { PicturePicker } from "../ui/PicturePicker";
import { counted, daysFromNow } from "../ui/words";
import { useSettings } from "../users/viewer";
import { audiences, COMMENTERS, optionsOf } from "./audience";
import { Composer } from "./Composer";
import { useDraft } from "./drafts";
import { PhotoEditor } from "./PhotoEditor";
import { NEW_POLL, PollEditor } from "./PollEditor";

const CREATE = graphql(`
  mutation CreateBlog($input: CreateBlogInput!) { result: createBlog(input: $input) { blog { id } userErrors { ...Refusal } } }
`);

interface Props {
  label: string;
  groupId?: string;
  quoteOfId?: string;
  onSent: (id: string) => unknown;
}

/** Writes a post, with its photos, its poll and its audience. */
export function PostComposer({ label, groupId, quoteOfId, onSent }: Props): ReactNode {
  const { hasUploads, maxContentLength } = useSettings();
  const editor = useDraft(quoteOfId ? `quote ${quoteOfId}` : groupId ? `group ${groupId}` : "home");
  const { draft, edit } = editor;
  const { photos, poll, audience = groupId ? "NOBODY" : "EVERYONE", ...text } = draft;
  const excess = [...draft.content].length - maxContentLength;

  const send = async (): Promise<string> => {
    const input = {
      ...text,
      audience,
      quoteOfId,
      groupIds: groupId ? [groupId] : undefined,
      media: photos?.map(({ id, alt }) => ({ uploadId: id, alt: alt.trim() || null })),
      poll: poll && { options: poll.options.filter((option) => option.trim()), allowsMultiple: poll.allowsMultiple, endsAt: daysFromNow(poll.days) },
    };
    return (await mutate(CREATE, { input })).blog!.id;
  };
  const tools = (
    <div className="tools">
      {hasUploads && (
        <PicturePicker multiple onUploaded={({ id, url }) => edit((now) => ({ photos: [...(now.photos ?? []), { id, url, alt: "" }] }))}>
          <ImagePlus size={20} /><span className="unseen">Add photos</span>
        </PicturePicker>
      )}
      {!poll && <button type="button" className="quiet" aria-label="Add a poll" onClick={() => edit(() => ({ poll: NEW_POLL }))}><ChartNoAxesColumn size={20} /></button>}
      <select aria-label="Who sees it" value={audience} onChange={({ target }) => edit(() => ({ audience: target.value as Audience }))}>
        {optionsOf(audiences(!!groupId))}
      </select>
      <select aria-label="Who can comment" value={draft.whoCanComment ?? "ANYONE"} onChange={({ target }) => edit(() => ({ whoCanComment: target.value as Commenters }))}>
        {optionsOf(COMMENTERS)}
      </select>
    </div>
  );
  return (
    <Composer editor={editor} label={label} action="Post" autoFocus={!!quoteOfId} send={send} onSent={onSent} tools={tools}>
      {excess > 0 && <p className="warning">That is {counted(excess, "character")} too long.</p>}
      <PhotoEditor {...editor} />
      <PollEditor {...editor} />
    </Composer>
  );
}
