import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { buildClientSchema, getIntrospectionQuery, getNamedType, isObjectType, isRequiredArgument, printSchema } from "graphql";
import { auditServer } from "graphql-http";
import { createClient as createSSEClient } from "graphql-sse";
import { createClient as createSocketClient } from "graphql-ws";
import relayCompiler from "relay-compiler";
import { SubscriptionClient } from "subscriptions-transport-ws";
import WebSocket from "ws";
import { repeatUntil, startDemo, temporaryFolder } from "./harness.js";

test("stock clients", async (t) => {
  const { url, ask, logIn } = await startDemo(t);

  await t.test("the GraphQL over HTTP audit has no error and no warning", async () => {
    const results = await auditServer({ url });
    assert.ok(results.length > 50);
    assert.deepEqual(results.filter((r) => r.status !== "ok").map((r) => `${r.status}: ${r.name}: ${r.reason}`), []);
  });

  await t.test("relay-compiler compiles a paginated fragment for each connection", async (t) => {
    const dir = temporaryFolder(t);
    const everything = { specifiedByUrl: true, directiveIsRepeatable: true, schemaDescription: true, inputValueDeprecation: true };
    const schema = buildClientSchema(await ask(getIntrospectionQuery(everything)));
    writeFileSync(`${dir}/schema.graphql`, printSchema(schema));
    const connections = Object.values(schema.getTypeMap()).filter(isObjectType).flatMap((type) =>
      Object.values(type.getFields()).filter((field) => getNamedType(field.type).name.endsWith("Connection")).map((field) => [type, field]));
    assert.ok(connections.length >= 25);
    for (const [type, field] of connections) {
      const name = `${type.name}${field.name}`;
      const required = field.args.filter(isRequiredArgument).map((argument) => `${argument.name}: "x", `).join("");
      writeFileSync(`${dir}/${name}.ts`, `
        graphql\`fragment ${name}_list on ${type.name} @refetchable(queryName: "${name}PageQuery")
          @argumentDefinitions(first: { type: "Int" }, after: { type: "String" }) {
          ${field.name}(${required}first: $first, after: $after) @connection(key: "${name}_${field.name}") { edges { node { __typename } } }
        }\`;`);
    }
    writeFileSync(`${dir}/relay.config.json`, JSON.stringify({ src: ".", schema: "schema.graphql", language: "typescript" }));
    writeFileSync(`${dir}/Feed.ts`, `
      graphql\`fragment Feed_query on Query @refetchable(queryName: "FeedPageQuery")
        @argumentDefinitions(first: { type: "Int" }, after: { type: "String" }, last: { type: "Int" }, before: { type: "String" }) {
        feed(first: $first, after: $after, last: $last, before: $before) @connection(key: "Feed_feed") {
          edges { node { id content author { ...Feed_user } } }
        }
      }\`;
      graphql\`fragment Feed_user on User @refetchable(queryName: "FeedUserQuery") { handle }\`;
      graphql\`subscription FeedSubscription($connections: [ID!]!) {
        feedBlogAdded @prependEdge(connections: $connections) { cursor node { id } }
      }\`;`);
    execFileSync(relayCompiler, [], { cwd: dir, stdio: "pipe" });
    for (const name of ["Feed", ...connections.map(([type, field]) => type.name + field.name)]) {
      assert.match(readFileSync(`${dir}/__generated__/${name}PageQuery.graphql.ts`, "utf8"), /hasNextPage/);
    }
  });

  const me = await logIn("demo");
  const headers = { Authorization: `Bearer ${me.token}` };
  const request = { query: "subscription { feedBlogAdded { node { content } } }" };
  const socketURL = url.replace("http", "ws");
  const clients = {
    "graphql-ws": (sink) => {
      const client = createSocketClient({ url: socketURL, webSocketImpl: WebSocket, connectionParams: headers });
      return client.subscribe(request, sink);
    },
    "graphql-sse": (sink) => createSSEClient({ url, headers }).subscribe(request, sink),
    "subscriptions-transport-ws": (sink) => {
      const client = new SubscriptionClient(socketURL, { connectionParams: headers }, WebSocket);
      client.request(request).subscribe(sink);
      return () => client.close();
    },
  };
  for (const [name, subscribe] of Object.entries(clients)) {
    await t.test(`${name} hears a blog`, async (t) => {
      const event = new Promise((next, error) => t.after(subscribe({ next, error, complete() {} })));
      assert.deepEqual(await repeatUntil(event, () => me.post(name)), { data: { feedBlogAdded: { node: { content: name } } } });
    });
  }
});
