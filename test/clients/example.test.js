import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, root, screenshot, start, startDemo } from "./harness.js";

test("the example app", async (t) => {
  const demo = await startDemo(t);
  const site = await start(t, "node_modules/.bin/vite", ["--host=127.0.0.1", "--port=0"], {
    cwd: `${root}/examples/react`,
    env: { ...process.env, VITE_FANLINE_URL: demo.url },
  });
  const page = await openPage(t, { width: 860, height: 720 });
  const me = await demo.logIn("demo");
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const goTo = (name) => page.getByRole("link", { name, exact: true }).click();
  const cards = page.getByRole("article");
  const contents = () => page.locator("article .content").allTextContents();
  const feed = async (first) => (await me.ask(`{ feed(first: ${first}) { nodes { content } } }`)).feed.nodes.map((blog) => blog.content);

  await t.test("logs in", async () => {
    await page.goto(site);
    await page.getByLabel("Password").fill("wrong password");
    await button("Log in").click();
    assert.match(await page.getByRole("alert").textContent(), /wrong/);
    await page.getByLabel("Password").fill("demo-password");
    const subscribed = page.waitForResponse((response) => response.request().postData()?.includes("subscription"));
    await button("Log in").click();
    await subscribed;
    await screenshot(page, "example");
  });

  await t.test("scrolls three pages", async () => {
    for (const last of [19, 39]) await cards.nth(last).scrollIntoViewIfNeeded();
    await cards.nth(59).waitFor();
    assert.deepEqual(await contents(), await feed(60));
  });

  await t.test("hears another user's blog, and shows it as text", async () => {
    const content = '<script>throw new Error("ran")</script> <img src=x onerror="throw 1">';
    await (await demo.logIn("chess")).post(content);
    await button("1 new blog").click();
    await cards.first().getByText(content).waitFor();
    assert.deepEqual(await contents(), await feed(61));
    await screenshot(page, "example-script");
  });

  await t.test("shows a like before the server has answered", async () => {
    const held = new Promise((hold) => page.route(demo.url, hold, { times: 1 }));
    await button("Like", cards.first()).click();
    await cards.first().getByText("♥ 1").waitFor();
    const answered = page.waitForResponse(demo.url);
    await (await held).continue();
    await answered;
    assert.deepEqual((await me.ask("{ feed(first: 1) { nodes { viewerHasLiked } } }")).feed.nodes, [{ viewerHasLiked: true }]);
  });

  await t.test("posts", async () => {
    await page.getByLabel("Your blog").fill("First loaf out of the new oven.");
    await button("Post").click();
    await cards.first().getByText("First loaf").waitFor();
    assert.deepEqual(await contents(), await feed(62));
  });

  await t.test("follows from a profile, which brings that user's blogs into the feed", async () => {
    await (await demo.logIn("bakery")).post("Rye at seven.");
    await page.goto(`${site}/#@bakery`);
    await page.getByText("You both follow").waitFor();
    await button("Follow").click();
    await button("Unfollow").waitFor();
    await screenshot(page, "example-profile");
    await goTo("Home");
    await page.getByLabel("Your blog").waitFor();
    assert.deepEqual(await contents(), await feed(20));
    assert.equal((await contents())[0], "Rye at seven.");
  });

  const authors = () => page.locator("article .person .muted").allTextContents();
  const choose = async (card, item) => {
    await card.getByLabel("More").click();
    await button(item, card).click();
  };

  await t.test("hides, reports, mutes and blocks", async () => {
    await choose(cards.first(), "Hide this blog");
    await button("Hidden. Undo").click();
    await cards.first().getByText("Rye at seven.").waitFor();

    page.once("dialog", (dialog) => dialog.accept("Too early."));
    await choose(cards.first(), "Report");
    await button("Reported").waitFor();
    await screenshot(page, "example-menu");
    await cards.first().getByLabel("More").click();

    for (const [action, handle] of [["Mute", "@bakery"], ["Block", "@chess"]]) {
      const theirs = cards.filter({ has: page.getByText(handle, { exact: true }) });
      await choose(theirs.first(), `${action} ${handle}`);
      await theirs.first().waitFor({ state: "detached" });
      await cards.nth(19).waitFor();
      assert.ok(!(await authors()).includes(handle));
    }
  });

  await t.test("ranks with reasons, and suggests users", async () => {
    await goTo("For you");
    await page.locator("article .chips").getByText("Recent").first().waitFor();
    const suggestions = page.getByRole("region", { name: "Who to follow" });
    const best = await suggestions.locator(".muted").first().textContent();
    await screenshot(page, "example-for-you");
    await cards.nth(19).scrollIntoViewIfNeeded();
    await cards.nth(39).waitFor();
    await button("Follow", suggestions).first().click();
    await suggestions.getByText(best).waitFor({ state: "detached" });
    assert.equal((await me.ask(`{ user(handle: "${best}") { viewerIsFollowing } }`)).user.viewerIsFollowing, true);
  });

  await t.test("logs out", async () => {
    await button("Log out").click();
    await button("Log in").waitFor();
  });
});
