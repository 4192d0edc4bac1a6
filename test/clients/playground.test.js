import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, repeatUntil, screenshot, startDemo } from "./harness.js";

test("the playground, with no network", async (t) => {
  const demo = await startDemo(t);
  const page = await openPage(t, { width: 1280, height: 800 });
  await page.goto(demo.site);
  const editor = (selector) => page.locator(`${selector} .CodeMirror`).first();
  const type = (selector, text) => editor(selector).evaluate((element, text) => element.CodeMirror.setValue(text), text);
  const shows = (text) => page.waitForFunction((text) => document.querySelector(".result-window .CodeMirror")?.CodeMirror.getValue().includes(text), text);
  const run = async (field) => {
    await editor(".result-window").evaluate((element) => element.CodeMirror.setValue(""));
    await page.locator(".graphiql-execute-button").click();
    await shows(`"${field}"`);
    const { data, errors } = JSON.parse(await editor(".result-window").evaluate((element) => element.CodeMirror.getValue()));
    assert.equal(errors, undefined);
    return data[field];
  };
  // GraphiQL reads its query a moment after it changes.
  const settled = (name) => page.waitForFunction((name) => document.querySelector(".CodeMirror").CodeMirror.operationName === name, name);
  const runTab = async (name, field) => {
    await page.getByRole("tab").getByText(name, { exact: true }).click();
    await settled(name);
    return run(field);
  };
  const write = async (query) => {
    await type(".graphiql-query-editor", query);
    await settled(query.split(" ")[1]);
  };

  await t.test("logs in, follows and posts", async () => {
    assert.equal((await runTab("LogIn", "logIn")).user.handle, "demo");
    assert.equal((await runTab("Follow", "followUser")).user.viewerIsFollowing, true);
    assert.ok((await runTab("CommonFollows", "commonFollows")).totalCount > 0);
    assert.equal((await runTab("Post", "createBlog")).blog.content, "Hello from the playground.");
  });

  await t.test("scrolls three pages", async () => {
    let feed = await runTab("Feed", "feed");
    const times = feed.nodes.map((blog) => blog.createdAt);
    for (let more = 0; more < 2; more++) {
      await type(".graphiql-editor-tool", JSON.stringify({ after: feed.pageInfo.endCursor }));
      feed = await run("feed");
      times.push(...feed.nodes.map((blog) => blog.createdAt));
    }
    assert.equal(new Set(times).size, 15);
    assert.deepEqual(times, times.toSorted().reverse());
    await screenshot(page, "playground");
  });

  await t.test("likes a blog, and hears another user's as text", async () => {
    const bakery = await demo.logIn("bakery");
    const { id } = (await bakery.post("Like me.")).createBlog.blog;
    await write(`mutation Like { likeBlog(input: {blogId: "${id}"}) { blog { likeCount } } }`);
    assert.equal((await run("likeBlog")).blog.likeCount, 1);

    await write("subscription Live { feedBlogAdded { node { content } } }");
    await page.locator(".graphiql-execute-button").click();
    const content = "<script>throw new Error(1)</script>";
    await repeatUntil(shows(content), () => bakery.post(content));
  });
});
