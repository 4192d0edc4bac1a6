import type { ReactNode } from "react";
import { useSettings } from "../users/viewer";
import { Avatar } from "./Avatar";
import { Button } from "./Button";
import { PicturePicker } from "./PicturePicker";
import { ask } from "./Question";

interface Props {
  url: string | null;
  name: string;
  save: (input: { avatarUploadId: string } | { avatarUrl: string | null }) => Promise<unknown>;
}

/** Changes the picture of a user or a group. A server that takes no uploads is given a picture's address. */
export function AvatarEditor({ url, name, save }: Props): ReactNode {
  const askForAddress = (): void => ask({
    title: "Change the picture",
    detail: "It is shown from the address that you give.",
    fields: <label>Address <input name="avatarUrl" inputMode="url" required /></label>,
    action: "Save",
    onSubmit: ({ avatarUrl }) => save({ avatarUrl }),
  });
  return (
    <div className="row profile">
      <Avatar url={url} name={name} />
      <div className="buttons">
        {url && <Button action={() => save({ avatarUrl: null })}>Remove</Button>}
        {useSettings().hasUploads
          ? <PicturePicker onUploaded={({ id }) => save({ avatarUploadId: id })}>Change picture</PicturePicker>
          : <Button action={askForAddress}>Change picture</Button>}
      </div>
    </div>
  );
}
