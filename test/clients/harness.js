import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { chromium } from "playwright-core";

export const root = resolve(import.meta.dirname, "../..");

/** Starts a program for the length of a test, and returns the address that it prints. */
export function start(t, program, args, options) {
  const child = spawn(program, args, options);
  t.after(() => child.kill());
  return new Promise((found, failed) => {
    let output = "";
    const read = (chunk) => {
      output += chunk;
      const address = stripVTControlCharacters(output).match(/(http:\/\/127\.0\.0\.1:\d+)\//);
      if (address) found(address[1]);
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    child.on("error", failed).on("exit", () => failed(new Error(output)));
  });
}

/** Starts the binary that "make build" made, on the demo data. */
export async function startDemo(t) {
  const site = await start(t, `${root}/fanline`, ["demo", "--listen=127.0.0.1:0"]);
  const url = `${site}/graphql`;
  const ask = async (query, variables, token = "") => {
    const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify({ query, variables }) });
    const { data, errors } = await response.json();
    assert.equal(errors, undefined);
    return data;
  };
  const logIn = async (handle) => {
    const { token } = (await ask(`mutation { logIn(input: {handle: "${handle}", password: "demo-password"}) { token } }`)).logIn;
    return {
      token,
      ask: (query, variables) => ask(query, variables, token),
      post: (content) => ask("mutation($content: String!) { createBlog(input: {content: $content}) { blog { id } } }", { content }, token),
    };
  };
  return { site, url, ask, logIn };
}

/** Opens a page that can reach only this machine. The test fails on any error in it. */
export async function openPage(t, viewport) {
  const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] });
  const page = await browser.newPage({ viewport });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  t.after(() => browser.close());
  t.afterEach(() => assert.deepEqual(errors, []));
  return page;
}

export function screenshot(page, name) {
  mkdirSync(`${root}/.cache/screenshots`, { recursive: true });
  return page.screenshot({ path: `${root}/.cache/screenshots/${name}.png` });
}

/** Repeats an action until a promise settles, for events that are heard only once a subscription is open. */
export async function repeatUntil(promise, action) {
  const waiting = Symbol();
  for (let tries = 0; tries < 15; tries++) {
    await action();
    const result = await Promise.race([promise, new Promise((wake) => setTimeout(wake, 1000, waiting))]);
    if (result !== waiting) return result;
  }
  assert.fail("no event arrived");
}
