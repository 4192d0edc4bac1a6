import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { openApp, photo } from "./app.js";

const postMenu = "More about this post";
const isLoaded = (image) => image.evaluate((element) => element.decode().then(() => element.naturalWidth > 0));

test("the example app's photos, polls, groups, lists, search and settings", async (t) => {
  const { server, page, button, link, heading, cards, card, choose, sees, gone, visit, goTo, look, answer, become } = await openApp(t);
  const [ada, bob] = [await server.signUp("ada"), await server.signUp("bob")];
  const composer = page.getByLabel("What is new?");
  const post = async (text, into = composer) => {
    await into.fill(text);
    await button("Post").click();
    await card(text).waitFor();
  };

  await t.test("posts a photo with alt text for followers, from a draft that was reloaded", async () => {
    await become(ada);
    await page.getByLabel("Add photos").setInputFiles({ name: "notes.png", mimeType: "image/png", buffer: Buffer.from("no picture") });
    await sees("Choose a JPEG, PNG, GIF or WebP picture.");
    await page.getByLabel("Add photos").setInputFiles(photo);
    await page.getByLabel("Description of photo 1").fill("A feed in a browser");
    await page.getByLabel("Who sees it").selectOption("For followers");
    await page.getByLabel("Who can comment").selectOption("No comments");
    await page.reload();
    assert.ok(await isLoaded(page.getByRole("img", { name: "Preview of photo 1" })));
    await look("photo-draft");
    await post("My first photo");
    assert.ok(await isLoaded(card("For followers").getByRole("img", { name: "A feed in a browser" })));
    await gone(page.locator(".preview"));
    const seenByBob = async () => (await bob.ask('{ user(handle: "ada") { blogs { nodes { viewerCanComment } } } }')).user.blogs.nodes;
    assert.deepEqual(await seenByBob(), []);
    await choose(postMenu, "Edit");
    await page.getByRole("dialog").getByLabel("Who sees it").selectOption("For everyone");
    await answer("Save");
    assert.deepEqual(await seenByBob(), [{ viewerCanComment: false }]);
  });

  await t.test("makes a poll and pins it; another user votes and reacts", async () => {
    await page.getByLabel("Who sees it").selectOption("For everyone");
    await button("Add a poll").click();
    await button("Add an option").click();
    for (const [i, option] of ["Tea", "Coffee", "Water"].entries()) await page.getByLabel(`Option ${i + 1}`).fill(option);
    await look("poll-draft");
    await post("What to drink?");
    await post("Something later");
    await choose(postMenu, "Pin to your profile", card("What to drink?"));
    await become(bob, "/users/ada");
    await sees("Pinned", cards.first());
    await button("Coffee").click();
    await button("Coffee 100%").waitFor();
    await button("Tea 0%").click();
    await button("Tea 100%").waitFor();
    await choose("React", /love/, cards.first());
    await cards.first().getByRole("img", { name: "love, 1" }).waitFor();
    assert.equal(await cards.filter({ hasText: "What to drink?" }).count(), 1);
    await look("poll");
  });

  await t.test("keeps a list, follows a tag and mutes a word", async () => {
    await choose("Menu", "Lists");
    await page.getByLabel("Name of a new list").fill("Neighbours");
    await button("Create").click();
    await sees("0 people");
    await look("lists");
    await visit("/users/ada");
    await choose("More about this user", "Add to Neighbours");
    await link("Neighbours").click();
    await heading("Neighbours");
    await card("Something later").waitFor();
    await look("list");
    await link("People").click();
    await button("Remove").click();
    await sees("Nobody is on this list.");

    for (const text of ["Tomatoes are in #Straßenfest", "A spoiler for #straßenfest"]) await ada.post(text);
    await visit("/tags/STRASSENFEST");
    await button("Follow").click();
    await button("Unfollow").waitFor();
    await goTo("Home");
    await sees("You follow #", card("A spoiler"));
    await visit("/settings/words");
    await page.getByLabel("A word or a phrase").fill("Spoiler");
    await button("Mute").click();
    await button(/Unmute spoiler/i).waitFor();
    await look("words");
    await goTo("Home");
    await card("Tomatoes").waitFor();
    assert.equal(await card("A spoiler").count(), 0);
  });

  await t.test("searches posts, and shows trends", async () => {
    await goTo("Search");
    await page.getByRole("region", { name: "Trending" }).waitFor();
    await look("trends");
    await link("Posts").click();
    await page.getByRole("searchbox").fill('"first photo"');
    await card("My first photo").waitFor();
    await sees("There are no more posts.");
    await look("search-posts");
  });

  await t.test("folds a quote of a muted user, and lists muted reposts and own comments", async () => {
    const quoteOfId = await ada.post("Words to fold away");
    await bob.mutate("createComment", { blogId: quoteOfId, content: "Said in passing" });
    await bob.mutate("muteUser", { userId: ada.id });
    await bob.mutate("muteReposts", { userId: ada.id });
    await visit(`/posts/${await bob.post("Look at this", { quoteOfId })}`);
    await sees("A post by someone whom you have muted");
    assert.equal(await page.getByText("Words to fold away").isVisible(), false);
    await look("folded-quote");
    await bob.mutate("unmuteUser", { userId: ada.id });
    await visit("/settings/muted-reposts");
    await look("muted-reposts");
    await button("Unmute").click();
    await sees("You have muted nobody's reposts.");
    await choose("Menu", "Your comments");
    await card("Said in passing").waitFor();
    await look("own-comments");
    await button("Delete").click();
    await answer("Delete");
    await sees("You have written no comment.");
  });

  await t.test("runs a private group", async () => {
    await become(ada);
    await choose("Menu", "Groups");
    await button("New group").click();
    await page.getByLabel("Private, for good").check();
    await answer("Create", { Name: "Allotment", Description: "Plots 1 to 12" });
    await heading("Allotment");
    await post("Only for the plots", page.getByLabel("Write to the group"));
    const path = new URL(page.url()).pathname;

    await become(bob, "/search?tab=groups&q=allot");
    await link("Allotment").waitFor();
    await look("search-groups");
    await link("Allotment").click();
    await button("Ask to join").click();
    await button("Withdraw request").waitFor();
    await sees("Only members see this group's posts.");
    await look("closed-group");

    await become(ada, "/groups");
    await sees("1 request");
    await look("groups");
    await link("Allotment").click();
    await link("1 request").click();
    await button("Approve").waitFor();
    await look("group-requests");
    const groupId = decodeURIComponent(path.split("/").at(-1));
    await ada.mutate("setGroupRole", { groupId, userId: bob.id, role: "MEMBER" }); // Another device is quicker.
    await choose("More about @bob", "Reject");
    await sees("The role of @bob has changed meanwhile");
    await sees("There is nobody to show.");
    await bob.post("Off topic", { groupIds: [groupId] });
    await visit(path);
    await card("Off topic").waitFor();
    await look("group");
    await choose(postMenu, "Remove from Allotment", card("Off topic"));
    await answer("Remove");
    await gone(card("Off topic"));
    await link("Members").click();
    await choose("More about @bob", "Ban");
    await answer("Ban");
    await link("Banned").click();
    await button("Lift the ban").waitFor();

    await visit(`${path}/settings`);
    await page.getByLabel("Change picture").setInputFiles(photo);
    assert.ok(await isLoaded(page.locator("img.avatar")));
    await look("group-settings");
    await button("Delete group").click();
    await answer("Delete");
    await sees("You are in no group.");
  });

  await t.test("sets an avatar, turns a kind of notification off, and downloads the user's data", async () => {
    await visit("/settings");
    await page.getByLabel("Change picture").setInputFiles(photo);
    assert.ok(await isLoaded(page.locator("img.avatar")));
    const [download] = await Promise.all([page.waitForEvent("download"), button("Download your data").click()]);
    assert.ok(readFileSync(await download.path()).includes("blogs."));
    await link("Kinds of notification").click();
    await page.getByLabel("Mentions").click();
    await page.getByRole("checkbox", { name: "Mentions", checked: false }).waitFor();
    await look("notification-kinds");
    assert.deepEqual((await ada.ask("{ viewer { mutedNotificationKinds } }")).viewer.mutedNotificationKinds, ["MENTION"]);
  });
});

test("the example app offers only what the server has", async (t) => {
  const { server, page, button, link, cards, goTo, heading, become } = await openApp(t, { features: "" });
  await become(await server.logIn("demo"));
  await cards.first().waitFor();
  assert.equal(await page.getByLabel("Add photos").count(), 0);
  await goTo("Search");
  await heading("Search");
  assert.equal(await link(/^(Posts|Groups)$/).count(), 0);
  await button("Menu").click();
  assert.deepEqual((await page.getByRole("menuitem").allTextContents()).slice(0, 2), ["Lists", "Bookmarks"]);
});
