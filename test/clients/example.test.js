import assert from "node:assert/strict";
import { test } from "node:test";
import { openApp } from "./app.js";

test("the example app", async (t) => {
  const app = await openApp(t);
  const { server, site, page, button, link, heading, cards, card, choose, sees, gone, visit, goTo, look, answer, undo, become, scrollTo, hasFocus } = app;
  const [me, chess] = [await server.logIn("demo"), await server.logIn("chess")];
  const composer = page.getByLabel("What is new?");
  const postMenu = "More about this post";
  const cursors = () => page.locator("[data-cursor]").evaluateAll((entries) => entries.map((entry) => entry.dataset.cursor));
  const showsTheFeed = async (sources = "includeGroups: true, includeTags: true") => {
    const shown = await cursors();
    const { feed } = await me.ask(`{ feed(first: ${shown.length}, filter: {includeReposts: true, ${sources}}) { edges { cursor } } }`);
    assert.ok(shown.length >= 20);
    assert.deepEqual(shown, feed.edges.map((edge) => edge.cursor));
  };
  const showNewest = async (text) => {
    await button(/newer post/).click();
    await sees(text, cards.first());
  };
  /** Holds back the next request that contains the text, and returns a function that lets it go. */
  const hold = async (text) => {
    let release;
    const released = new Promise((resolve) => (release = resolve));
    await page.route("**/graphql", async (route) => {
      if (route.request().postData()?.includes(text)) await released;
      await route.continue();
    });
    return async () => {
      const answered = page.waitForResponse((response) => response.request().postData()?.includes(text));
      release();
      await answered;
      await page.unroute("**/graphql");
    };
  };

  await t.test("logs in, on a page that is no secure context", async () => {
    await visit("/");
    assert.equal(await page.evaluate(() => isSecureContext), false);
    await page.getByLabel("Handle").fill("demo");
    await page.getByLabel("Password").fill("wrong password");
    await button("Log in").click();
    assert.match(await page.getByRole("alert").textContent(), /wrong/);
    await look("log-in");
    await page.getByLabel("Password").fill("demo-password");
    await button("Log in").click();
    await cards.first().waitFor();
    await look("home");
  });

  await t.test("scrolls three pages, and resumes there on another visit", async () => {
    await scrollTo(60);
    await showsTheFeed();
    const saved = page.waitForResponse((response) => response.request().postData()?.includes("SavePosition"));
    await cards.nth(30).evaluate((element) => element.scrollIntoView());
    const stoppedAt = (await cursors())[30];
    await saved;
    await page.reload();
    await button("30 newer posts").waitFor();
    assert.equal((await cursors())[0], stoppedAt);
    await look("resumed");
    await button(/newer post/).click();
    await gone(button(/newer post/));
    await showsTheFeed();
  });

  await t.test("filters by mutuals", async () => {
    const top = await cursors();
    await page.getByRole("link", { name: "Mutuals" }).click();
    await page.locator("[aria-current=true]", { hasText: "Mutuals" }).waitFor();
    await page.waitForFunction((before) => [...document.querySelectorAll("[data-cursor]")].some((entry, i) => entry.dataset.cursor !== before[i]), top);
    await cards.first().waitFor();
    await showsTheFeed("mutualsOnly: true");
    await page.getByRole("link", { name: "Everyone" }).click();
    await page.locator("[aria-current=true]", { hasText: "Everyone" }).waitFor();
    await cards.first().waitFor();
  });

  await t.test("hears another user's post, and shows it as text", async () => {
    const content = '<script>throw new Error("ran")</script> <img src=x onerror="throw 1"> javascript:alert(1)';
    await chess.post(content);
    await showNewest(content);
    assert.equal(await cards.first().locator(".content *").count(), 0);
    await showsTheFeed();
  });

  await t.test("shows a like before the server has answered", async () => {
    const release = await hold("likeBlog");
    await button("Like, 0", cards.first()).click();
    await button("Like, 1", cards.first()).waitFor();
    await release();
    assert.deepEqual((await me.ask("{ feed(first: 1) { nodes { viewerHasLiked } } }")).feed.nodes, [{ viewerHasLiked: true }]);
  });

  await t.test("keeps a draft through another screen, a reload and a lost session", async () => {
    await composer.fill("Half a thought");
    await goTo("Search");
    await heading("Search");
    await goTo("Home");
    assert.equal(await composer.inputValue(), "Half a thought");
    await page.reload();
    assert.equal(await composer.inputValue(), "Half a thought");
    await server.as(await page.evaluate(() => localStorage.getItem("fanline-token"))).ask("mutation { logOut { __typename } }");
    await page.reload();
    await button("Log in").waitFor();
    await become(me);
    assert.equal(await composer.inputValue(), "Half a thought");
  });

  await t.test("posts above over 100 unread, and keeps what is typed meanwhile", async () => {
    const blogs = Array.from({ length: 55 }, (_, i) => i);
    for (const round of [1, 2]) await Promise.all(blogs.map((i) => chess.post(`Move ${round}.${i}`)));
    await button("99+ newer posts").waitFor();
    const release = await hold("createBlog");
    await button("Post").click();
    await composer.fill("Half a thought and the rest");
    await release();
    await sees("Half a thought", cards.first());
    assert.equal(await composer.inputValue(), "and the rest");
    await showsTheFeed();
  });

  await t.test("edits and deletes a post", async () => {
    await choose(postMenu, "Edit", cards.first());
    await page.getByLabel("Text").fill("A whole thought");
    await page.mouse.click(2, 2); // A click beside the dialog loses nothing.
    await look("edit");
    await answer("Save");
    await sees("A whole thought", cards.first());
    await choose(postMenu, "Delete", cards.first());
    await answer("Delete");
    await gone(card("A whole thought"));
  });

  await t.test("mutes deep in the feed without moving, and undoes it", async () => {
    await scrollTo(140);
    // Over a hundred of the entries above this one go.
    const entries = page.locator(".entry");
    const deep = entries.filter({ has: page.locator("article > header", { hasText: "@chess" }) }).filter({ hasNotText: "Move " }).nth(2);
    await deep.evaluate((element) => element.scrollIntoView());
    const nextId = await deep.locator("xpath=following-sibling::*").filter({ hasNotText: "Park Chess Club" }).first().getAttribute("data-id");
    const kept = page.locator(`[data-id="${nextId}"]`);
    await choose(postMenu, "Mute @chess", deep);
    await gone(card("Move "));
    await showsTheFeed();
    await hasFocus(kept);
    const { y } = await kept.boundingBox();
    assert.ok(y > 0 && y < page.viewportSize().height / 2 && (await page.evaluate(() => scrollY)) > 500, "the reader keeps their place");
    await look("muted-in-feed");
    await undo("You muted @chess.");
    await card("Move ").waitFor();
  });

  await t.test("works a menu and a dialog by keyboard", async () => {
    await visit("/users/chess");
    const menu = button(postMenu, cards.first());
    const focused = (locator) => locator.and(page.locator(":focus")).waitFor();
    await menu.press("Enter");
    await focused(page.getByRole("menuitem").first());
    await page.keyboard.press("Escape");
    await focused(menu);
    await menu.click();
    await page.getByRole("heading", { level: 1 }).click();
    await page.getByRole("menu").waitFor({ state: "detached" });
    await menu.press("Enter");
    await focused(page.getByRole("menuitem").first());
    await page.keyboard.press("End");
    await focused(page.getByRole("menuitem", { name: "Report" }));
    await page.keyboard.press("Enter");
    await focused(page.getByLabel("What is wrong?"));
    await look("report");
    await page.keyboard.press("Escape");
    await focused(menu);
    const { width, height } = await menu.boundingBox();
    assert.ok(width >= 44 && height >= 44);
  });

  await t.test("opens a screen at its top, and goes back to where the reader was", async () => {
    await goTo("For you");
    await heading("For you");
    await scrollTo(40);
    const entry = page.locator(".entry").nth(36);
    await entry.evaluate((element) => element.scrollIntoView());
    const before = [await entry.getAttribute("data-id"), Math.round((await entry.boundingBox()).y)];
    await entry.locator("a.when").first().click();
    await heading("Post");
    assert.equal(await page.evaluate(() => scrollY), 0);
    await page.goBack();
    await heading("For you");
    assert.deepEqual([await entry.getAttribute("data-id"), Math.round((await entry.boundingBox()).y)], before);
  });

  await t.test("hides a post, lists it, and brings it back to Home", async () => {
    await goTo("Home");
    await cards.first().waitFor();
    await chess.post("Hidden at first");
    await showNewest("Hidden at first");
    await choose(postMenu, "Hide this post", cards.first());
    await gone(card("Hidden at first"));
    await choose("Menu", "Settings");
    await link("Hidden posts").click();
    await card("Hidden at first").waitFor();
    await look("hidden");
    await choose(postMenu, "Unhide this post");
    await sees("You have hidden no post.");
    await goTo("Home");
    await sees("Hidden at first", cards.first());
  });

  await t.test("asks before a block, and lists blocked and muted users", async () => {
    await choose(postMenu, "Block @chess", cards.first());
    await answer("Block");
    await sees("You blocked @chess.");
    await gone(card("Hidden at first"));
    await me.mutate("muteUser", { userId: (await me.ask('{ user(handle: "bees") { id } }')).user.id });
    for (const [list, label] of [["Blocked users", "Unblock"], ["Muted users", "Unmute"]]) {
      await choose("Menu", "Settings");
      await page.getByRole("link", { name: list }).click();
      await button(label).waitFor();
      await look(label.toLowerCase());
      await button(label).click();
      await sees(/You have \w+ nobody/);
    }
    assert.deepEqual(await me.ask("{ blockedUsers { totalCount } mutedUsers { totalCount } }"), { blockedUsers: { totalCount: 0 }, mutedUsers: { totalCount: 0 } });
  });

  await t.test("fits long names, and shows old, wordless and deleted posts", async () => {
    const handle = "w".repeat(32);
    await server.backend.mutate("upsertUsers", { users: [{ externalId: "wide", handle, displayName: "W".repeat(64), bio: "M".repeat(500) }] });
    const blog = { externalId: "old", authorExternalId: "wide", title: "Only a title", imageUrls: ["/picture.png"], createdAt: "2020-03-07T12:00:00Z" };
    const { results } = await server.backend.mutate("upsertBlogs", { blogs: [blog] }, "results { blog { id } }");
    await visit(`/users/${handle}`);
    await sees("7 Mar 2020", card("Only a title"));
    await cards.first().getByRole("img", { name: "Image 1" }).waitFor();
    await look("long-names");
    await button(postMenu).click();
    const { x, width } = await page.getByRole("menu").boundingBox();
    assert.ok(x >= 0 && x + width <= page.viewportSize().width);
    await look("menu");
    await page.keyboard.press("Escape");
    await server.backend.mutate("takeDownBlog", { blogId: results[0].blog.id });
    await button("Like, 0").click();
    await sees("This post is no longer available.");
    await gone(cards);
  });

  await t.test("ranks with reasons, suggests users, and searches", async () => {
    await goTo("For you");
    await sees("Recent", cards.first());
    await button("Follow", page.getByRole("region", { name: "Who to follow" })).first().waitFor();
    await look("for-you");
    await scrollTo(40);
    await goTo("Search");
    await page.getByRole("searchbox").pressSequentially("corner");
    await page.waitForURL(/q=corner/);
    await page.getByRole("region", { name: "Who to follow" }).waitFor({ state: "detached" });
    await sees("Corner Bakery");
    await hasFocus(page.getByRole("searchbox"));
    await look("search");
    await page.getByRole("link", { name: "Corner Bakery" }).click();
    await sees("You both follow");
    await button("Follow").dblclick({ delay: 150 });
    await button("Unfollow").waitFor();
    await look("profile");
    assert.equal((await me.ask('{ user(handle: "bakery") { viewerIsFollowing } }')).user.viewerIsFollowing, true);
    await link("You both follow").click();
    await sees("That is everyone.");
    await look("common-follows");
    await page.goBack();
    await page.getByRole("link", { name: /followers/ }).click();
    await sees("@demo");
    await look("followers");
  });

  await t.test("bookmarks, reposts and quotes", async () => {
    const id = await chess.post("Worth passing on, @demo. #endgames https://example.com/a");
    await visit(`/posts/${id}`);
    await button("Bookmark").click();
    await choose("Repost or quote, 0", "Repost");
    await choose("Repost or quote, 1", "Quote");
    await page.getByLabel("Add your own words").fill("Read this.");
    await look("quote");
    await button("Post").click();
    await sees("Worth passing on", card("Read this."));
    await goTo("Profile");
    await sees("Worth passing on", card("Demo Reader reposted"));
    await look("own-profile");
    await choose("Repost or quote, 1", "Undo repost", card("Demo Reader reposted"));
    await gone(card("Demo Reader reposted").filter({ hasText: "Worth passing on" }));
    await choose("Menu", "Bookmarks");
    await heading("Bookmarks");
    await cards.waitFor();
    const targets = await cards.locator(".content a").evaluateAll((links) => links.map((a) => a.getAttribute("href")));
    assert.deepEqual(targets, ["/users/demo", "/tags/endgames", "https://example.com/a"]);
    await look("bookmarks");
    await page.getByRole("link", { name: "#endgames" }).click();
    await heading("#endgames");
    await card("Worth passing on").waitFor();
    await look("tag");
    await page.goBack();
    await button("Bookmark").click();
    await gone(cards);
  });

  await t.test("comments, replies, and hears of the answer", async () => {
    await goTo("Notifications");
    await sees("mentioned you");
    await page.locator(".badge").waitFor({ state: "detached" });
    await look("notifications");
    await page.getByRole("link", { name: "Worth passing on" }).first().click();
    await page.getByLabel("Write a comment").fill("Which ending?");
    await button("Comment").click();
    const comments = page.locator(".comment");
    await sees("Which ending?", comments);
    const blogId = decodeURIComponent(page.url().split("/").at(-1));
    const replyToId = (await me.ask("query($blogId: ID!) { blog(id: $blogId) { comments { nodes { id } } } }", { blogId })).blog.comments.nodes[0].id;
    for (const piece of ["Rook", "Pawn", "Knight", "Bishop"]) await chess.mutate("createComment", { blogId, replyToId, content: `${piece}.` });
    await sees("4", page.locator(".badge"));
    await page.reload();
    await button("Show 4 replies").click();
    await button("Like, 0", comments.filter({ hasText: "Bishop." })).click();
    await button("Reply", comments.filter({ hasText: "Bishop." })).click();
    await page.getByLabel("Reply to @chess").fill("Thanks!");
    await button("Send reply").click();
    await sees("Thanks!", comments.and(page.locator("[aria-current=true]")));
    assert.deepEqual(await comments.locator(".content").allTextContents(), ["Which ending?", "Rook.", "Pawn.", "Knight.", "Bishop.", "Thanks!"]);
    await button("Like, 1", comments).waitFor();
    await page.evaluate(() => window.scrollTo(0, 0));
    await look("post");
    await choose("More about this comment", "Delete", comments.first());
    await answer("Delete");
    await sees("This comment was removed.");
  });

  await t.test("posts with seven tabs open", async () => {
    const others = [];
    while (others.length < 6) {
      others.push(await page.context().newPage());
      await others.at(-1).goto(site);
      await others.at(-1).getByLabel("What is new?").waitFor();
    }
    await page.bringToFront();
    await goTo("Home");
    await composer.fill("From the seventh tab");
    await button("Post").click();
    await sees("From the seventh tab", cards.first());
    for (const other of others) await other.close();
  });

  await t.test("says when the server is away, and recovers", async () => {
    const away = "The server is not answering.";
    const problems = page.getByRole("alert");
    await composer.fill("Written in the dark");
    await server.stop();
    await sees(away, page.locator(".shell > .problem"));
    await button("Post").click();
    await sees(away, page.locator("form"));
    const [banner, draft] = [await page.locator(".shell > .problem").boundingBox(), await composer.boundingBox()];
    assert.ok(banner.y + banner.height <= draft.y, "the banner covers nothing");
    await cards.nth(19).scrollIntoViewIfNeeded();
    await sees(away, page.locator("main .problem"));
    await look("away");
    await server.startAgain();
    await cards.nth(39).waitFor();
    await page.locator(".problem").first().waitFor({ state: "detached" });
    await button("Post").click();
    await sees("Written in the dark", cards.first());

    await server.stop();
    await page.reload();
    await button("Try again").click();
    await sees(away, problems);
    await server.startAgain();
    await cards.first().waitFor();
    await (await server.logIn("bakery")).post("Back in the light");
    await showNewest("Back in the light");
  });

  await t.test("signs up, finds a way forward, goes private and approves a request", async () => {
    await choose("Menu", "Log out");
    await button("Create an account").click();
    for (const [label, text] of [["Name", "New Neighbour"], ["Handle", "newcomer"], ["Password", "demo-password"]]) await page.getByLabel(label).fill(text);
    await look("sign-up");
    await button("Sign up").click();
    await sees("No posts yet.");
    await page.getByRole("region", { name: "Who to follow" }).waitFor();
    await look("empty-home");
    assert.equal(await composer.inputValue(), "", "another user's draft is not shown");
    await composer.fill("Only for friends");
    await button("Post").click();
    await card("Only for friends").waitFor();
    await sees("There are no more posts.");

    await choose("Menu", "Settings");
    await page.getByLabel("Bio").fill("Just moved in.");
    await look("settings");
    await button("Save").click();
    await sees("Your profile is saved.");
    await button("Make private").click();
    await answer("Make private");
    const [newcomer, asker] = [await server.logIn("newcomer"), await server.logIn("demo")];
    await become(asker, "/users/newcomer");
    await sees("Just moved in.");
    await button("Ask to follow").click();
    await button("Withdraw request").waitFor();
    await sees("This account is private.");
    await look("private");
    await link("followers").click();
    await sees("This list is private.");
    await become(newcomer, "/notifications");
    await page.getByRole("link", { name: "asked to follow you" }).click();
    await button("Approve").waitFor();
    await look("requests");
    await button("Approve").click();
    await sees("@demo follows you now.");
    await sees("Nobody is waiting.");
    await become(asker, "/users/newcomer");
    await choose(postMenu, "Report", card("Only for friends"));
    await answer("Report", { "What is wrong?": "<b>Unfriendly</b>" });
  });

  await t.test("moderates; the suspended user deletes their account", async () => {
    await become(await server.logIn("moderator"));
    await choose("Menu", "Reports");
    const report = page.getByRole("article").filter({ hasText: "<b>Unfriendly</b>" });
    await report.waitFor();
    await look("reports");
    await button("Take down", report).click();
    await answer("Take down", { Reason: "Be kind" });
    await gone(report);
    await link("Settled").click();
    await sees("Taken down", report);
    assert.equal(await link("Open the profile", report).getAttribute("href"), "/users/newcomer");
    await button("Suspend", report).click();
    await answer("Suspend", { Reason: "Cool off", Days: "3" });
    await page.getByRole("link", { name: "Suspended users" }).click();
    await sees("Cool off");
    await look("suspended-users");

    await become(await server.logIn("newcomer"));
    await heading("Your account is suspended");
    await look("suspension");
    await button("Delete account").click();
    await page.getByLabel("Password").fill("demo-password");
    await button("Delete for good").click();
    await button("Log in").waitFor();
    assert.equal((await chess.ask('{ user(handle: "newcomer") { id } }')).user, null);
  });
});
