package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"
)

const inputTypes = `
	scalar JSON
	scalar Day
	enum Color { RED }
	input Point { x: Int!, y: Int! = 0, label: String }
	input Tree { child: Tree, points: [Point!], metadata: JSON }
	input Either @oneOf { a: Int, b: Int }
	type Query { value(tree: Tree): Int }`

func TestVariablesAreCoerced(t *testing.T) {
	checkDay := func(value any) error {
		if value != "Monday" {
			return errors.New("no such day")
		}
		return nil
	}
	e := &Engine{
		schema:       gqlparser.MustLoadSchema(&ast.Source{Input: inputTypes}),
		scalarChecks: map[string]func(any) error{"Day": checkDay},
	}
	// coerced returns the variable as JSON, or the code and the path of its error.
	coerced := func(definition, given string) string {
		doc, err := parser.ParseQuery(&ast.Source{Input: "query ($v: " + definition + ") { value }"})
		require.NoError(t, err)
		if given != "" {
			given = `"v": ` + given
		}
		definitions := doc.Operations[0].VariableDefinitions
		variables, invalid := e.coerceVariables(definitions, decodeVariables(t, "{"+given+"}"))
		if invalid != nil {
			return fmt.Sprint(invalid.Extensions["code"], " ", invalid.Path)
		}
		value, isSet := variables["v"]
		if !isSet {
			return "absent"
		}
		text, err := json.Marshal(value)
		require.NoError(t, err)
		return string(text)
	}
	const invalid = "GRAPHQL_VALIDATION_FAILED variable.v"
	trees := func(depth int) string {
		return strings.Repeat(`{"child":`, depth) + "null" + strings.Repeat("}", depth)
	}

	for definition, cases := range map[string]map[string]string{
		"Int":      {"": "absent", "null": "null", "-1": "-1", "1.0": "1", "1e3": "1000", "1.5": invalid},
		"Int!":     {"": invalid, "null": invalid, "true": invalid, "[1]": invalid, "1e999": invalid},
		"Int = 2":  {"": "2", "null": "null", "2147483647.0": "2147483647", "2147483648.0": invalid},
		"Int! = 2": {"": "2", "null": invalid, `"1"`: `"1"`, `"1.0"`: invalid, "2147483648": "2147483648"},
		"Float":    {"1": "1", "1.50": "1.50", "1e999": invalid, `"1"`: invalid},
		"String":   {`""`: `""`, "1.50": "1.50", "true": invalid, "{}": invalid},
		"Boolean":  {"false": "false", "0": invalid, `"true"`: invalid},
		"ID":       {`"a"`: `"a"`, "1e2": "100", "9007199254740993": "9007199254740993", "1.5": invalid},
		"Color":    {`"RED"`: `"RED"`, `"red"`: "BAD_USER_INPUT variable.v", `"TEAL"`: invalid, "0": invalid},
		"JSON":     {`{"a":[1.0,null]}`: `{"a":[1.0,null]}`, "1": "1"},
		"[Day]":    {`"Monday"`: `["Monday"]`, `["Monday",1]`: "BAD_USER_INPUT variable.v[1]"},

		"[Int]":      {"[]": "[]", "1.0": "[1]", "[1,null]": "[1,null]", "[[1]]": invalid + "[0]"},
		"[Int!] = 1": {"": "[1]", "null": "null", "[1,null]": invalid + "[1]"},
		"[[Int]]":    {"1": "[[1]]", "[1,[2],null]": "[[1],[2],null]"},
		// The lists that coercion adds count too.
		"[[[[Int]]]]": {"[1" + strings.Repeat(",1", maxCost/4) + "]": "QUERY_TOO_COMPLEX "},

		"Point": {
			`{"x":1.0,"label":null}`:   `{"label":null,"x":1}`,
			`{"__typename":"P","x":1}`: `{"__typename":"P","x":1}`,
			`{}`:                       invalid + ".x",
			`{"x":1,"y":null}`:         invalid + ".y",
			`{"x":1,"z":1}`:            invalid + ".z",
			`[{"x":1}]`:                invalid,
		},
		"Tree": {
			`{"points":{"x":1}}`:             `{"points":[{"x":1}]}`,
			`{"child":{"points":[{"x":1}]}}`: `{"child":{"points":[{"x":1}]}}`,
			`{"child":{"points":[null]}}`:    invalid + ".child.points[0]",
			trees(maxNesting):                trees(maxNesting),
			trees(maxNesting + 1):            "QUERY_TOO_COMPLEX variable.v" + strings.Repeat(".child", maxNesting),
		},
		"Either": {`{"a":1}`: `{"a":1}`, "{}": invalid, `{"a":null}`: invalid, `{"a":1,"b":null}`: invalid},
	} {
		for given, want := range cases {
			assert.Equal(t, want, coerced(definition, given), "$v: %s, given %s", definition, given)
		}
	}
}

func TestValueCostsTheSameAsAVariableAndAsALiteral(t *testing.T) {
	e, err := startSmall(serving(inputTypes, 1))
	require.NoError(t, err)
	text := strings.Repeat("a", 250)
	for literal, want := range map[string]int{
		`{points: [{x: 1}, {x: 1, label: "` + text + `"}]}`:       2 + 2,
		`{child: {child: {}}}`:                                    2,
		`{metadata: {` + text + `: true}}`:                        2,
		`{metadata: {n: [` + strings.Repeat(`"1",`, 499) + `1]}}`: 10,
	} {
		cost, _, err := e.CostOf("{ value(tree: "+literal+") }", nil)
		require.NoError(t, err)
		assert.Equal(t, RootCost+want, cost, literal)

		asJSON := regexp.MustCompile(`(\w+):`).ReplaceAllString("{v: "+literal+"}", `"$1":`)
		cost, _, err = e.CostOf("query ($v: Tree) { value(tree: $v) }", decodeVariables(t, asJSON))
		require.NoError(t, err)
		assert.Equal(t, RootCost+want, cost, asJSON)
	}
}
