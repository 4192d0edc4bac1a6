import type { ReactNode } from "react";
import { toast } from "sonner";
import { change, mutate, offerUndo } from "../api/mutate";
import { graphql } from "../gql";
import type { BlogCardFragment } from "../gql/graphql";
import { Menu, type Item } from "../ui/Menu";
import { ask } from "../ui/Question";
import { askToBlock, askToReport, mute } from "../users/relations";
import { audiences, COMMENTERS, IN_PUBLIC_GROUP, optionsOf } from "./audience";

graphql(`
  fragment BlogChange on BlogPayload { blog { ...BlogCard } userErrors { ...Refusal } }
`);

const EDIT = graphql(`mutation EditBlog($input: UpdateBlogInput!) { result: updateBlog(input: $input) { ...BlogChange } }`);
const DELETE = graphql(`mutation DeleteBlog($id: ID!) { result: deleteBlog(input: { blogId: $id }) { userErrors { ...Refusal } } }`);
const PIN = graphql(`mutation Pin($id: ID!) { result: pinBlog(input: { blogId: $id }) { ...BlogChange } }`);
const UNPIN = graphql(`mutation Unpin($id: ID!) { result: unpinBlog(input: { blogId: $id }) { ...BlogChange } }`);
const HIDE = graphql(`mutation Hide($id: ID!) { result: hideBlog(input: { blogId: $id }) { ...BlogChange } }`);
const UNHIDE = graphql(`mutation Unhide($id: ID!) { result: unhideBlog(input: { blogId: $id }) { ...BlogChange } }`);
const SILENCE = graphql(`mutation Silence($id: ID!) { result: muteBlogNotifications(input: { blogId: $id }) { ...BlogChange } }`);
const UNSILENCE = graphql(`mutation Unsilence($id: ID!) { result: unmuteBlogNotifications(input: { blogId: $id }) { ...BlogChange } }`);
const REPORT = graphql(`
  mutation ReportBlog($id: ID!, $reason: String!) { result: reportBlog(input: { blogId: $id, reason: $reason }) { userErrors { ...Refusal } } }
`);
const TAKE_OUT = graphql(`
  mutation TakeOut($id: ID!, $groupId: ID!) { result: removeBlogFromGroup(input: { blogId: $id, groupId: $groupId }) { userErrors { ...Refusal } } }
`);

export function BlogMenu({ blog }: { blog: BlogCardFragment }): ReactNode {
  const { id, author } = blog;
  const hide = (): Promise<void> => change(HIDE, { id }).then(() => offerUndo("This post is hidden from your feeds.", () => change(UNHIDE, { id })));
  const notifications: Item = blog.viewerIsMutingNotifications
    ? ["Turn notifications on", () => mutate(UNSILENCE, { id })]
    : ["Turn notifications off", () => mutate(SILENCE, { id })];
  const own: Item[] = [
    ["Edit", () => askToEdit(blog)],
    blog.isPinned ? ["Unpin", () => change(UNPIN, { id })] : ["Pin to your profile", () => change(PIN, { id })],
    notifications,
    ["Delete", () => askToDelete(id)],
  ];
  const others: Item[] = [
    blog.viewerHasHidden ? ["Unhide this post", () => change(UNHIDE, { id })] : ["Hide this post", hide],
    notifications,
    ...blog.groups.map((group): Item => group.viewerRole === "ADMIN" && [`Remove from ${group.name}`, () => askToTakeOut(id, group)]),
    !author.viewerIsMuting && [`Mute @${author.handle}`, () => mute(author)],
    !author.viewerIsBlocking && [`Block @${author.handle}`, () => askToBlock(author)],
    ["Report", () => askToReport("this post", (reason) => mutate(REPORT, { id, reason }))],
  ];
  return <Menu label="More about this post" items={author.isViewer ? own : others} />;
}

function askToEdit(blog: BlogCardFragment): void {
  ask({
    title: "Edit your post",
    detail: blog.groups.some((group) => !group.isPrivate) ? IN_PUBLIC_GROUP : "It keeps its place in every feed.",
    fields: (
      <>
        <textarea name="content" aria-label="Text" dir="auto" defaultValue={blog.content} />
        <select name="audience" aria-label="Who sees it" defaultValue={blog.audience}>{optionsOf(audiences(blog.groups.length > 0))}</select>
        <select name="whoCanComment" aria-label="Who can comment" defaultValue={blog.whoCanComment}>{optionsOf(COMMENTERS)}</select>
      </>
    ),
    action: "Save",
    onSubmit: (_, edited) => change(EDIT, { input: { ...edited, blogId: blog.id } }),
  });
}

function askToDelete(id: string): void {
  ask({
    title: "Delete this post?",
    detail: "Its comments and reposts go with it.",
    action: "Delete",
    onSubmit: () => change(DELETE, { id }).then(() => toast("You deleted the post.")),
  });
}

function askToTakeOut(id: string, group: { id: string; name: string }): void {
  ask({
    title: `Remove this post from ${group.name}?`,
    detail: "Its author keeps it, but cannot put it back.",
    action: "Remove",
    onSubmit: () => change(TAKE_OUT, { id, groupId: group.id }),
  });
}
