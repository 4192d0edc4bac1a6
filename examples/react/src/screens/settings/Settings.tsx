import type { ReactNode } from "react";
import { Link } from "react-router";
import { toast } from "sonner";
import { downloadOwnData } from "../../api/files";
import { mutate } from "../../api/mutate";
import { useScreenQuery } from "../../api/screen";
import { graphql } from "../../gql";
import type { OwnProfileFragment, UpdateProfileInput } from "../../gql/graphql";
import { AvatarEditor } from "../../ui/AvatarEditor";
import { Button } from "../../ui/Button";
import { Form } from "../../ui/Form";
import { Heading } from "../../ui/Heading";
import { Loaded } from "../../ui/Loaded";
import { ask } from "../../ui/Question";
import { askToDeleteAccount } from "../../users/leaving";

const OWN_PROFILE = graphql(`
  query OwnProfile { viewer { ...OwnProfile } }
  fragment OwnProfile on User { ...Person bio }
`);
const UPDATE = graphql(`
  mutation UpdateProfile($input: UpdateProfileInput!) { result: updateProfile(input: $input) { user { ...OwnProfile } userErrors { ...Refusal } } }
`);
const CHANGE_PASSWORD = graphql(`
  mutation ChangePassword($input: ChangePasswordInput!) { result: changePassword(input: $input) { userErrors { ...Refusal } } }
`);

const save = (input: UpdateProfileInput): Promise<unknown> => mutate(UPDATE, { input });

export function Settings(): ReactNode {
  return (
    <>
      <Heading title="Settings" />
      <Loaded query={useScreenQuery(OWN_PROFILE, {})}>{({ viewer }) => viewer && <Sections viewer={viewer} />}</Loaded>
    </>
  );
}

function Sections({ viewer }: { viewer: OwnProfileFragment }): ReactNode {
  return (
    <>
      <section className="card">
        <h2>Your profile</h2>
        <AvatarEditor url={viewer.avatarUrl} name={viewer.displayName} save={save} />
        <Form action="Save" resets onSubmit={(_, edited) => save(edited).then(() => toast("Your profile is saved."))}>
          <label>Name <input name="displayName" defaultValue={viewer.displayName} required /></label>
          <label>Handle <input name="handle" defaultValue={viewer.handle} autoCapitalize="none" required /></label>
          <label>Bio <textarea name="bio" dir="auto" defaultValue={viewer.bio ?? ""} /></label>
        </Form>
      </section>
      <section className="card row">
        <h2>Your account is {viewer.isPrivate ? "private" : "public"}</h2>
        <Button action={viewer.isPrivate ? askToGoPublic : askToGoPrivate}>{viewer.isPrivate ? "Make public" : "Make private"}</Button>
      </section>
      <section className="card">
        <h2>What you see</h2>
        <p className="counts">
          <Link to="notifications">Kinds of notification</Link>
          <Link to="words">Muted words and followed tags</Link>
          <Link to="hidden">Hidden posts</Link>
          <Link to="muted">Muted users</Link>
          <Link to="muted-reposts">Muted reposts</Link>
          <Link to="blocked">Blocked users</Link>
        </p>
      </section>
      <section className="card buttons">
        <Button action={askForNewPassword}>Change password</Button>
        <Button action={downloadOwnData}>Download your data</Button>
        <Button className="outline danger" action={() => askToDeleteAccount(viewer.id)}>Delete account</Button>
      </section>
    </>
  );
}

function askToGoPrivate(): void {
  ask({
    title: "Make your account private?",
    detail: "Only your followers will see your posts, except those in public groups. New followers will need your approval.",
    action: "Make private",
    onSubmit: () => save({ isPrivate: true }),
  });
}

function askToGoPublic(): void {
  ask({
    title: "Make your account public?",
    detail: "Anyone will see the posts that you wrote for everyone, old ones too. All who are waiting to follow you are approved.",
    action: "Make public",
    onSubmit: () => save({ isPrivate: false }),
  });
}

function askForNewPassword(): void {
  ask({
    title: "Change your password",
    detail: "Your other devices are logged out.",
    fields: (
      <>
        <label>Current password <input name="currentPassword" type="password" autoComplete="current-password" required /></label>
        <label>New password <input name="newPassword" type="password" autoComplete="new-password" required /></label>
      </>
    ),
    action: "Change",
    onSubmit: ({ currentPassword, newPassword }) => mutate(CHANGE_PASSWORD, { input: { currentPassword, newPassword } }).then(() => toast("Your password is changed.")),
  });
}
