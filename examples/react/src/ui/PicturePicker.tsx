import { useState, type ReactNode } from "react";
import { upload, type Upload } from "../api/files";
import { attempt } from "../api/mutate";

interface Props {
  multiple?: boolean;
  onUploaded: (picture: Upload) => unknown;
  /** The button's label. */
  children: ReactNode;
}

/** A button that lets the person choose pictures, and uploads them. Its form cannot be sent meanwhile. */
export function PicturePicker({ multiple, onUploaded, children }: Props): ReactNode {
  const [running, setRunning] = useState(0);
  const uploadChosen = async (input: HTMLInputElement): Promise<void> => {
    const files = [...input.files!];
    input.value = ""; // The same file may be chosen again.
    setRunning((count) => count + 1);
    for (const file of files) await attempt(() => upload(file).then(onUploaded));
    setRunning((count) => count - 1);
  };
  return (
    <label className="button outline picker">
      {running > 0 ? "Uploading…" : children}
      {/* With these types named, an iPhone converts its HEIC photos by itself. */}
      <input
        type="file"
        accept="image/jpeg,image/png,image/gif,image/webp"
        multiple={multiple}
        ref={(input) => input?.setCustomValidity(running > 0 ? "Wait until the upload has finished." : "")}
        onChange={(event) => uploadChosen(event.target)}
      />
    </label>
  );
}
