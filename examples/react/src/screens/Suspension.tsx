import type { ReactNode } from "react";
import { downloadOwnData } from "../api/files";
import { Button } from "../ui/Button";
import { Heading } from "../ui/Heading";
import { askToDeleteAccount, logOut } from "../users/leaving";
import type { Viewer } from "../users/viewer";

/** All that a suspended user is shown. */
export function Suspension({ viewer }: { viewer: Viewer }): ReactNode {
  const { reason, endsAt } = viewer.suspension!;
  return (
    <main className="welcome">
      <div className="card">
        <Heading title="Your account is suspended" />
        <p className="content" dir="auto">{reason}</p>
        <p className="muted">{endsAt ? `It ends on ${new Date(endsAt).toLocaleString()}.` : "It lasts until a moderator lifts it."}</p>
        <div className="buttons">
          <Button action={downloadOwnData}>Download your data</Button>
          <Button className="outline danger" action={() => askToDeleteAccount(viewer.id)}>Delete account</Button>
          <Button className="" action={logOut}>Log out</Button>
        </div>
      </div>
    </main>
  );
}
