import assert from "node:assert/strict";
import { test } from "node:test";
import { openPage, screenshot } from "./browser.js";
import { repeatUntil, root, start, startDemo, temporaryFolder } from "./harness.js";

/** Opens the playground, and returns ways to use it. */
async function openPlayground(t, site) {
  const page = await openPage(t, { viewport: { width: 1280, height: 800 } });
  await page.goto(site);
  const editor = (selector) => page.locator(`${selector} .CodeMirror`).filter({ visible: true }).first();
  const type = (selector, text) => editor(selector).evaluate((element, text) => element.CodeMirror.setValue(text), text);
  const shows = (text) => page.waitForFunction((text) => document.querySelector(".result-window .CodeMirror")?.CodeMirror.getValue().includes(text), text);
  const execute = () => page.locator(".graphiql-execute-button").click();
  const run = async () => {
    await type(".result-window", "");
    await execute();
    await shows("{");
    return JSON.parse(await editor(".result-window").evaluate((element) => element.CodeMirror.getValue()));
  };
  // GraphiQL reads its query a moment after it changes.
  const settled = (name) => page.waitForFunction((name) => document.querySelector(".CodeMirror").CodeMirror.operationName === name, name);
  const openTab = async (name) => {
    await page.getByRole("tab").getByText(name, { exact: true }).click();
    await settled(name);
  };
  return {
    page, shows, execute, run, openTab,
    says: (text) => page.locator("#bar").getByText(text).waitFor(),
    runTab: async (name) => {
      await openTab(name);
      const { data, errors } = await run();
      assert.equal(errors, undefined);
      return data;
    },
    write: async (query) => {
      await page.getByRole("button", { name: /Add tab|New tab/ }).click();
      await type(".graphiql-query-editor", query);
      await settled(query.split(" ")[1]);
    },
    setPane: async (name, value) => {
      await page.getByRole("button", { name, exact: true }).click();
      await type(".graphiql-editor-tool .graphiql-editor:not(.hidden)", JSON.stringify(value));
    },
  };
}

test("the playground on the demo, with no network", async (t) => {
  const demo = await startDemo(t);
  const { page, shows, says, execute, run, openTab, runTab, write, setPane } = await openPlayground(t, demo.site);
  const me = await demo.logIn("demo");
  const blogCount = async () => (await me.ask("{ viewer { blogCount } }")).viewer.blogCount;

  await t.test("logs in, follows, posts and comments", async () => {
    await says("Not signed in");
    await runTab("LogIn");
    await says("Signed in as @demo");
    assert.equal((await runTab("Follow")).followUser.user.viewerIsFollowing, true);
    assert.ok((await runTab("CommonFollows")).commonFollows.totalCount > 0);
    assert.equal((await runTab("Post")).createBlog.blog.content, "Hello from the playground.");
    assert.deepEqual((await runTab("Comment")).createComment.comment.parts.map((part) => part.kind), ["TEXT", "MENTION", "TEXT", "HASHTAG"]);
    assert.ok((await runTab("Notifications")).notifications.nodes.length > 0);
  });

  await t.test("reads a group, and finds the new blog", async () => {
    const [group] = (await runTab("Group")).searchGroups.nodes;
    assert.ok(group.viewerRole && group.blogs.nodes.length > 0);
    assert.equal((await runTab("Search")).searchBlogs.nodes[0].content, "Hello from the playground.");
  });

  await t.test("opens a result of the Docs search", async () => {
    await page.getByRole("button", { name: "Show Documentation Explorer" }).click();
    await page.locator(".graphiql-doc-explorer-search-input").click();
    await page.getByRole("combobox").fill("FeedFilter");
    await page.getByRole("option").first().click({ delay: 200 });
    await page.locator(".graphiql-doc-explorer-title", { hasText: "FeedFilter" }).waitFor();
    await page.getByRole("button", { name: "Hide Documentation Explorer" }).click();
  });

  for (const [tab, next] of [["Feed", (feed) => ({ after: feed.pageInfo.endCursor })], ["Scroll", ({ minTime, offset }) => ({ minTime, offset })]]) {
    await t.test(`scrolls three pages in ${tab}`, async () => {
      const pages = [(await runTab(tab)).feed];
      while (pages.length < 3) {
        await setPane("Variables", next(pages.at(-1)));
        pages.push((await run()).data.feed);
      }
      const times = (feed) => feed.nodes.map((blog) => blog.createdAt);
      assert.deepEqual(pages.flatMap(times), times((await me.ask("{ feed(first: 15) { nodes { createdAt } } }")).feed));
    });
  }

  await t.test("shows live events as text, and says when it stops listening", async () => {
    await openTab("Live");
    await execute();
    await repeatUntil(shows("A live event"), () => page.getByRole("button", { name: "Post a blog" }).click());
    const content = "<script>throw new Error(1)</script>";
    await (await demo.logIn("bakery")).post(content);
    await shows(content);
    await screenshot(page, "playground");
    await openTab("Feed");
    await says("The subscription has stopped");
  });

  await t.test("the last tab posts nothing, and leaves the log-in alone", async () => {
    const before = await blogCount();
    assert.equal((await runTab("SignUp")).demo.userErrors[0].code, "HANDLE_TAKEN");
    assert.equal(await blogCount(), before);
    await says("Signed in as @demo");
  });

  await t.test("a bad token in the Headers pane is an error, and the good log-in stays", async () => {
    await write("query Who { viewer { handle } }");
    await setPane("Headers", { Authorization: "Bearer bad" });
    assert.equal((await run()).errors[0].extensions.code, "UNAUTHENTICATED");
    await says("The token in the Headers pane is not valid");
    await setPane("Headers", {});
    assert.equal((await run()).data.viewer.handle, "demo");
  });

  await t.test("follows a logIn with aliases, and drops the old user after one without a token", async () => {
    await write('mutation Aliased { in: logIn(input: {handle: "chess", password: "demo-password"}) { ...T } } fragment T on SessionPayload { t: token }');
    await run();
    await says("Signed in as @chess");
    await write('mutation Tokenless { logIn(input: {handle: "demo", password: "demo-password"}) { user { handle } } }');
    await run();
    await says("Not signed in");
  });

  const endings = {
    "Your session has ended": async () => demo.as(await page.evaluate(() => sessionStorage.getItem("fanline-token"))).ask("mutation { logOut { __typename } }"),
    "server is": demo.stop,
  };
  for (const [words, end] of Object.entries(endings)) {
    await t.test(`says in words what ended a subscription: ${words}`, async () => {
      await runTab("LogIn");
      await openTab("Live");
      await execute();
      await repeatUntil(shows("A live event"), () => page.getByRole("button", { name: "Post a blog" }).click());
      await end();
      await says(new RegExp(`The subscription has stopped.*${words}`));
      await shows('"message"');
    });
  }
});

test("the playground on an empty database, with a token left from another", async (t) => {
  const { site } = await start(t, `${root}/fanline`, ["serve", "--listen=127.0.0.1:0"], { env: {}, cwd: temporaryFolder(t) });
  const { page, says, run, openTab, runTab } = await openPlayground(t, site);
  await page.evaluate(() => sessionStorage.setItem("fanline-token", "dead"));
  await page.reload();

  await t.test("says at once to log in again, and never tries signed out", async () => {
    await says("Log in again");
    for (const tab of ["CommonFollows", "CommonFollows", "Live"]) {
      await openTab(tab);
      const { data, errors } = await run();
      assert.ok(errors.length > 0 && !data?.commonFollows, tab);
    }
  });

  await t.test("sends a mutation once, and then every tab works", async () => {
    const sent = [];
    page.on("request", (request) => request.postData()?.includes("signUp") && sent.push(request));
    const { demo, bakery } = await runTab("SignUp");
    assert.deepEqual([demo.userErrors, bakery.userErrors, sent.length], [[], [], 1]);
    await says("Signed in as @demo");
    for (const tab of ["Follow", "CommonFollows", "Post", "Feed", "Scroll", "Comment", "Notifications", "Group"]) {
      assert.deepEqual(Object.values(await runTab(tab)).flatMap((field) => field.userErrors ?? []), [], tab);
    }
  });
});
