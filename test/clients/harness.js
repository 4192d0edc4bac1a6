import assert from "node:assert/strict";
import { spawn, execFileSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";

export const root = resolve(import.meta.dirname, "../..");

export function temporaryFolder(t) {
  const folder = mkdtempSync(`${tmpdir()}/fanline-clients-`);
  t.after(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Starts a program for the length of a test, and returns the address that it prints and a way to stop it sooner. */
export function start(t, program, args, options) {
  const child = spawn(program, args, options);
  const ended = once(child, "exit");
  const stop = () => (child.kill(), ended);
  t.after(stop);
  return new Promise((found, failed) => {
    let output = "";
    const read = (chunk) => {
      output += chunk;
      const address = stripVTControlCharacters(output).match(/(http:\/\/127\.0\.0\.1:\d+)\//);
      if (address) found({ site: address[1], stop });
    };
    child.stdout.on("data", read);
    child.stderr.on("data", read);
    ended.then(() => failed(new Error(output)), failed);
  });
}

/** Returns ways to call a server's API. */
function apiOf(site) {
  const url = `${site}/graphql`;
  const ask = async (query, variables, token = "") => {
    const headers = { "content-type": "application/json", authorization: `Bearer ${token}` };
    const response = await fetch(url, { method: "POST", headers, body: JSON.stringify({ query, variables }) });
    const { data, errors } = await response.json();
    assert.equal(errors, undefined);
    return data;
  };
  const as = (token) => {
    const mutate = async (name, input, selection = "") => {
      const type = `${name[0].toUpperCase()}${name.slice(1)}Input`;
      const payload = (await ask(`mutation($input: ${type}!) { ${name}(input: $input) { ${selection} userErrors { message } } }`, { input }, token))[name];
      assert.deepEqual(payload.userErrors, []);
      return payload;
    };
    return {
      token,
      mutate,
      ask: (query, variables) => ask(query, variables, token),
      post: async (content, more) => (await mutate("createBlog", { content, ...more }, "blog { id }")).blog.id,
    };
  };
  const enter = (name) => async (handle) => {
    const { token, user } = await as("").mutate(name, { handle, password: "demo-password" }, "token user { id }");
    return { ...as(token), id: user.id };
  };
  return { site, url, ask, as, logIn: enter("logIn"), signUp: enter("signUp") };
}

/** Starts the binary that "make build" made, or another, on the demo data. */
export async function startDemo(t, binary = `${root}/fanline`, options = {}) {
  const { site, stop } = await start(t, binary, ["demo", "--listen=127.0.0.1:0"], options);
  return { ...apiOf(site), stop };
}

/**
 * Starts a server that can be stopped and started again, on a copy of the demo data. It uses the
 * database and the Redis that the environment names, and otherwise an SQLite file.
 */
export async function startServer(t, features = "groups,uploads,search") {
  const binary = `${root}/fanline`;
  const folder = temporaryFolder(t);
  const demo = await startDemo(t, binary, { env: { TMPDIR: folder } });
  const demoFile = `${folder}/${readdirSync(folder)[0]}/demo.db`;
  execFileSync(binary, ["export", `${folder}/export`], { env: { FANLINE_DATABASE_URL: `sqlite:${demoFile}` }, stdio: "pipe" });
  cpSync(`${demoFile}-media`, `${folder}/media`, { recursive: true });
  await demo.stop();

  const serviceToken = "a-service-token-of-more-than-32-characters";
  const env = { FANLINE_DATABASE_URL: `sqlite:${folder}/fanline.db`, ...process.env, FANLINE_RATE_LIMITS: "false", FANLINE_SERVICE_TOKEN: serviceToken };
  Object.assign(env, { FANLINE_FEATURES: features, FANLINE_MEDIA_STORE: `file:${folder}/media` });
  execFileSync(binary, ["import", `${folder}/export`], { env, stdio: "pipe" });
  const serve = (address) => start(t, binary, ["serve", `--listen=${address}`], { env });
  let running = await serve("127.0.0.1:0");
  const api = apiOf(running.site);
  return {
    ...api,
    backend: api.as(serviceToken),
    stop: () => running.stop(),
    startAgain: async () => (running = await serve(new URL(api.site).host)),
  };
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
