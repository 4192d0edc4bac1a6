import assert from "node:assert/strict";
import { test } from "node:test";
import {
  buildClientSchema, executeSync, getIntrospectionQuery, getNullableType, GraphQLList, GraphQLNonNull, isInputObjectType, isInputType,
  isNonNullType, parse, validate,
} from "graphql";
import { startDemo } from "./harness.js";
import { placesOf, sample, valuesOf } from "./inputs.js";

/**
 * What graphql-js refuses and Fanline accepts, because its first release gave it a sensible answer. `as` gives a value
 * that graphql-js accepts in its stead. docs/use/graphql.md has the same list.
 *
 * That release let other values pass too, but made no sense of them, so they are refused: a fraction for an ID, a null
 * in a non-null place, and values of the wrong type for a variable inside a JSON literal. To see where a binary differs,
 * name it in FANLINE_BINARY.
 */
const leniencies = [
  { name: "digits in a string, for an Int", fits: (type, part) => type.name === "Int" && /^"-?\d+"$/.test(part), as: () => "1" },
  {
    name: "an integer of up to 64 bits, for an Int",
    fits: (type, part) => type.name === "Int" && ["2147483648", "-2147483649", "9007199254740993"].includes(part),
    as: () => "1",
  },
  { name: "a number, for a String", fits: (type, part) => type.name === "String" && /^-?\d/.test(part), as: (part) => `"${part}"` },
  {
    name: "__typename in an input object",
    fits: (type, part) => isInputObjectType(type) && part.includes('"__typename"'),
    as: (part) => JSON.stringify({ ...JSON.parse(part), __typename: undefined }),
  },
];

/** Stands for a variable that the request leaves out. */
const absent = { around: () => undefined };

/** Returns the served schema, with the rule for DateTime that introspection cannot carry. */
async function servedSchema(ask) {
  const schema = buildClientSchema(await ask(getIntrospectionQuery()));
  schema.getType("DateTime").parseValue = (value) => {
    if (typeof value !== "string" || !/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)$/.test(value)) throw new Error("not RFC 3339");
    return value;
  };
  return schema;
}

/** Returns an operation and its values for each place in the schema, and for each way to declare a variable there. */
function trialsInPlaces(schema) {
  return placesOf(schema).flatMap(({ type, hasDefault, operation: { kind, selection } }) => {
    const trial = (declaration, values) => ({ query: `${kind} ($v: ${declaration}) ${selection}`, values: [absent, ...values] });
    const nullable = getNullableType(type);
    const few = ["null", sample(type)].map((part) => ({ part, around: (text) => text }));
    return [
      trial(type, valuesOf(type, 1)),
      trial(`${nullable} = ${sample(type, true)}`, few),
      trial(`${nullable}! = ${sample(type, true)}`, few),
      ...(isNonNullType(type) && hasDefault ? [trial(nullable, few), trial(`${nullable} = null`, few)] : []),
    ];
  });
}

/** Returns the same for the wrappings of each input type. Inside a JSON literal, a variable may have any type. */
function trialsOfWrappings(schema) {
  const list = (type) => new GraphQLList(type);
  const nonNull = (type) => new GraphQLNonNull(type);
  return Object.values(schema.getTypeMap())
    .filter(isInputType)
    .flatMap((type) => [type, nonNull(type), list(type), nonNull(list(nonNull(type))), list(list(nonNull(type)))])
    .map((type) => ({
      query: `mutation ($v: ${type}) { createBlog(input: {content: "", metadata: {v: $v}}) { __typename } }`,
      values: [absent, ...valuesOf(type, 0)],
    }));
}

const variablesWith = (value) => (value === undefined ? "{}" : `{"v": ${value}}`);

function graphqlJSAccepts(schema, document, value) {
  // Root fields give null, as they do on the server.
  const fieldResolver = (_source, _args, _context, { returnType }) => (isNonNullType(returnType) ? [] : null);
  return !executeSync({ schema, document, fieldResolver, variableValues: JSON.parse(variablesWith(value)) }).errors;
}

/**
 * Reports for each value whether the server accepts it. The token is dead, which the server says only once it has
 * decoded a root field's arguments, so no resolver adds refusals of its own.
 */
async function fanlineAccepts(url, query, values) {
  const verdicts = [];
  for (let start = 0; start < values.length; start += 10) { // A batch shares one limit on cost.
    const batch = values.slice(start, start + 10).map((value) => `{"query": ${JSON.stringify(query)}, "variables": ${variablesWith(value)}}`);
    const headers = { "content-type": "application/json", authorization: "Bearer dead" };
    const response = await fetch(url, { method: "POST", headers, body: `[${batch}]` });
    for (const { errors } of await response.json()) {
      const code = errors?.[0].extensions.code;
      assert.ok([undefined, "UNAUTHENTICATED", "GRAPHQL_VALIDATION_FAILED", "BAD_USER_INPUT"].includes(code), `${code} for ${query}`);
      verdicts.push(code === undefined || code === "UNAUTHENTICATED");
    }
  }
  return verdicts;
}

test("variables are accepted and refused as by graphql-js", async (t) => {
  const { url, ask } = await startDemo(t, process.env.FANLINE_BINARY, { env: { FANLINE_RATE_LIMITS: "false" } });
  const schema = await servedSchema(ask);
  const differences = [];
  const usedLeniencies = new Set();
  const counts = { accepted: 0, refused: 0 };

  for (const { query, values } of [...trialsInPlaces(schema), ...trialsOfWrappings(schema)]) {
    const document = parse(query);
    assert.deepEqual(validate(schema, document), [], query);
    const verdicts = await fanlineAccepts(url, query, values.map(({ part, around }) => around(part)));
    for (const [i, { type, part, around }] of values.entries()) {
      let expected = graphqlJSAccepts(schema, document, around(part));
      const leniency = type && leniencies.find(({ fits }) => fits(type, part));
      if (!expected && leniency && graphqlJSAccepts(schema, document, around(leniency.as(part)))) {
        expected = true;
        usedLeniencies.add(leniency);
      }
      counts[expected ? "accepted" : "refused"]++;
      if (verdicts[i] !== expected) differences.push(`${expected ? "refuses" : "accepts"} ${part} for ${type}, as ${around(part)} in ${query}`);
    }
  }

  t.diagnostic(`${counts.accepted} values to accept, and ${counts.refused} to refuse`);
  assert.deepEqual(differences.slice(0, 50), [], `Fanline differs on ${differences.length} values`);
  assert.deepEqual(leniencies.filter((leniency) => !usedLeniencies.has(leniency)), [], "graphql-js accepts these too");
  assert.ok(counts.accepted > 5000 && counts.refused > 5000);
});
