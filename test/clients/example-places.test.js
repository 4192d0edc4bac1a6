import assert from "node:assert/strict";
import { test } from "node:test";
import { openApp } from "./app.js";

test("the example app keeps the reader's place, and agrees with another device", async (t) => {
  const app = await openApp(t);
  const { server, page, button, link, cards, card, choose, sees, gone, visit, goTo, look, answer, undo, become, scrollTo, inView } = app;
  const [ada, bob] = [await server.signUp("ada"), await server.signUp("bob")];
  const other = await app.openDevice();
  const topCursor = () => page.locator(".entry").first().getAttribute("data-cursor");
  const marked = page.locator(".comment[aria-current=true]");

  await t.test("shows a new user the posts of the first person whom they follow", async () => {
    await become(ada);
    await sees("No posts yet.");
    await button("Follow").first().click();
    await cards.first().waitFor();
    await gone(page.getByText("No posts yet."));
  });

  await t.test("keeps the saved place through a quick reload, the other tab and the top bar", async () => {
    await become(await server.logIn("demo"));
    await scrollTo(40);
    await page.getByLabel("What is new?").fill("Fresh on top");
    await button("Post").click();
    await sees("Fresh on top", cards.first());
    await page.reload();
    await sees("Fresh on top", cards.first());

    const entry = page.locator(".entry").nth(10);
    const cursor = await entry.getAttribute("data-cursor");
    const saved = page.waitForResponse((response) => response.request().postData()?.includes(`"cursor":"${cursor}"`));
    await entry.evaluate((element) => element.scrollIntoView());
    await saved;
    const scrolled = await page.evaluate(() => scrollY);
    await link("Home").focus();
    for (let i = 0; i < 5; i++) await page.keyboard.press("Tab");
    assert.equal(await page.evaluate(() => scrollY), scrolled);
    await visit("/?tab=mutuals");
    await scrollTo(20);
    await goTo("Home");
    await button("10 newer posts").waitFor();
    assert.equal(await topCursor(), cursor);
  });

  await t.test("leads to a comment that is far down, and to a reply in a long thread", async () => {
    const blogId = await ada.post("Ask me anything");
    const comment = async (user, content, replyToId) => (await user.mutate("createComment", { blogId, content, replyToId }, "comment { id }")).comment.id;
    const opener = await comment(ada, "The opener");
    for (let i = 1; i < 60; i++) await comment(i === 40 ? bob : ada, `Reply ${i}.`, opener);
    await comment(bob, "Buried question");
    for (let i = 0; i < 25; i++) await comment(ada, `Later ${i}.`);
    for (const text of ["Buried question", "Reply 40."]) {
      await become(ada, "/notifications?tab=conversations");
      await link(text).click();
      await sees(text, marked);
      await inView(marked);
    }
    await look("linked-reply");
    await button("Reply", marked).click();
    await page.getByLabel("Reply to @bob").fill("The sixtieth");
    await button("Send reply").click();
    await sees("The sixtieth", marked);
    await inView(marked);
    await button("Show 60 replies").click();
    await sees("Reply 1.");
    await link("@ada", page.locator(".comment").filter({ hasText: "Reply 1." })).first().click();
    await page.goBack();
    await sees("Reply 1.");
  });

  await t.test("leaves nothing of a deleted post on its page, and shows a profile again after a block", async () => {
    await choose("More about this post", "Delete");
    await answer("Delete");
    await sees("This post is not available.");
    assert.equal(await page.locator(".comment").count(), 0);

    await bob.post(`First line${"\n".repeat(9000)}Last line`);
    await visit("/users/bob");
    await choose("More about this user", "Block");
    await answer("Block");
    await sees("You have blocked this account.");
    await undo("You blocked @bob.");
    await card("First line").waitFor();
  });

  await t.test("keeps the text of a comment whose post has just been deleted", async () => {
    const blogId = await bob.post("Soon gone");
    await visit(`/posts/${blogId}`);
    await page.getByLabel("Write a comment").fill("Carefully worded");
    await bob.mutate("deleteBlog", { blogId });
    await button("Comment").click();
    await sees("Carefully worded", page.locator("[data-sonner-toast]", { hasText: "no longer available" }));
    await visit("/users/bob");
  });

  await t.test("folds a long post", async () => {
    const height = async () => (await card("First line").boundingBox()).height;
    assert.ok((await height()) < 600);
    await look("folded");
    await button("Show more").click();
    assert.ok((await height()) > 100_000);
  });

  await t.test("saves only what was edited, so a private account stays private", async () => {
    await other.become(ada, "/settings");
    await other.page.getByLabel("Bio").fill("Written on the other device");
    await visit("/settings");
    await page.getByLabel("Name").fill("Renamed");
    await button("Save").click();
    await button("Make private").click();
    await answer("Make private");
    await bob.mutate("followUser", { userId: ada.id });
    await other.button("Save").click();
    await other.sees("Your account is private");
    assert.deepEqual(await ada.ask("{ viewer { displayName bio isPrivate followerCount } }"),
      { viewer: { displayName: "Renamed", bio: "Written on the other device", isPrivate: true, followerCount: 0 } });
    assert.equal(await other.page.getByLabel("Name").inputValue(), "Renamed");
    await button("Make public").click();
    await sees("All who are waiting to follow you are approved.");
    await look("go-public");
    await answer("Cancel");
  });

  await t.test("clears the other device's badge", async () => {
    await other.page.locator(".badge").waitFor();
    await goTo("Notifications");
    await other.gone(other.page.locator(".badge"));
  });

  await t.test("tells the truth about a request that the other device has approved", async () => {
    await Promise.all([visit("/requests"), other.visit("/requests")]);
    await button("Reject").waitFor();
    await other.button("Approve").click();
    await other.sees("@bob follows you now.");
    await button("Reject").click();
    await sees("@bob was approved already, and follows you.");
  });

  await t.test("changes the password, and says what is wrong in its own words", async () => {
    await visit("/settings");
    await page.getByLabel("Handle").fill("no spaces");
    await button("Save").click();
    await sees("A handle has 1 to 32 letters");
    await button("Change password").click();
    await answer("Change", { "Current password": "demo-password", "New password": "a-longer-password" });
    await server.as("").mutate("logIn", { handle: "ada", password: "a-longer-password" });
  });
});

test("under the dev server, a change of tab asks for the count of newer posts once", async (t) => {
  const { server, page, link, become } = await openApp(t, { mode: "dev" });
  const counts = [];
  page.on("request", (request) => request.postData()?.includes("newFeedCount") && counts.push(request));
  page.context().setDefaultTimeout(60_000);
  const counted = (act) => Promise.all([page.waitForResponse((response) => response.request().postData()?.includes("newFeedCount")), act()]);
  await counted(async () => become(await server.logIn("demo")));
  for (const tab of ["Mutuals", "Everyone", "Mutuals"]) await counted(() => link(tab).click());
  await page.locator(".entry").nth(19).scrollIntoViewIfNeeded();
  await page.locator(".entry").nth(20).waitFor();
  assert.equal(counts.length, 4);
});
