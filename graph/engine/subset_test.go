package engine

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	pet any
	cat struct {
		Name   string
		Friend pet
	}
	dog struct {
		Name   string
		Friend pet
	}
	// home names each kind of pet, which is how the engine learns their Go types.
	home struct {
		Cat  *cat
		Dog  *dog
		Box  *box
		Pets []pet
	}
)

const (
	homeSchema = "type Query { value: Home } type Home { cat: Cat, dog: Dog, box: Box, pets: [Pet] } " +
		"type Box { echo(a: Int): String } "
	unionSchema = homeSchema + "union Pet = Cat | Dog | Box  union Hunter = Cat " +
		"type Cat { name: String } type Dog { name: String }"
	interfaceSchema = homeSchema + "interface Pet { name: String, friend: Pet } " +
		"interface Hunter implements Pet { name: String, friend: Pet } " +
		"type Cat implements Hunter & Pet { name: String, friend: Pet } " +
		"type Dog implements Pet { name: String, friend: Pet }"
)

func TestSchemasThatRun(t *testing.T) {
	pets := &home{Pets: []pet{&cat{Name: "c", Friend: &dog{Name: "f"}}, &dog{Name: "d"}, nil}}
	for _, c := range []struct {
		name        string
		api         API
		query, want string
	}{
		{
			"fragments on a union and on its members",
			serving(unionSchema, pets),
			"{ value { pets { ... on Pet { __typename } ... on Hunter { ... on Cat { name } } } } }",
			`{"value":{"pets":[{"__typename":"Cat","name":"c"},{"__typename":"Dog"},null]}}`,
		},
		{
			"a member of a union that is no pointer",
			serving(unionSchema, &home{Pets: []pet{box{}}}),
			"{ value { pets { ... on Box { echo(a: 1) } } } }",
			`{"value":{"pets":[{"echo":"1"}]}}`,
		},
		{
			"a value that is no member of its union",
			serving(unionSchema, &home{Pets: []pet{&home{}}}),
			"{ value { pets { __typename } } }",
			`{"value":{"pets":[null]}} INTERNAL value.pets[0]`,
		},
		{
			"an interface that implements another",
			serving(interfaceSchema, pets),
			"{ value { pets { name ... on Hunter { friend { name } } } } }",
			`{"value":{"pets":[{"name":"c","friend":{"name":"f"}},{"name":"d"},null]}}`,
		},
		{
			"an interface whose fields multiply the plan",
			serving(interfaceSchema, pets),
			"{ value { pets { " + strings.Repeat("friend { ", 12) + strings.Repeat("name ", 100) +
				strings.Repeat("}", 15),
			"QUERY_TOO_COMPLEX",
		},
		{
			"an argument whose default differs from the interface's",
			serving("type Query { value: Box } interface Echo { echo(a: Int = 1): String } "+
				"type Box implements Echo { echo(a: Int = 2): String }", &box{}),
			"{ value { ... on Echo { echo } } }",
			`{"value":{"echo":"2"}}`,
		},
		{
			"Float",
			serving("type Query { value: [Float] }", []float64{1.5, -2, 1e21, math.NaN(), math.Inf(1)}),
			"{ value }",
			`{"value":[1.5,-2,1e+21,null,null]} INTERNAL value[3] INTERNAL value[4]`,
		},
		{
			"an Int of more than 32 bits",
			serving("type Query { value: [Int] }", []int{math.MaxInt32, math.MaxInt32 + 1}),
			"{ value }",
			`{"value":[2147483647,null]} INTERNAL value[1]`,
		},
		{
			"lists of lists",
			serving("type Query { value: [[ID]]! }", [][]*string{{new("a"), nil}, {}, nil}),
			"{ value }",
			`{"value":[["a",null],[],null]}`,
		},
		{
			"deprecated arguments and input fields",
			serving("type Query { value(a: In, b: Int @deprecated): Int } input In { a: Int, b: Int @deprecated }", 1),
			`{ q: __type(name: "Query") { fields { args { name } } } i: __type(name: "In") {
				inputFields { name } all: inputFields(includeDeprecated: true) { name } } }`,
			`{"q":{"fields":[{"args":[{"name":"a"}]}]},` +
				`"i":{"inputFields":[{"name":"a"}],"all":[{"name":"a"},{"name":"b"}]}}`,
		},
		{"no Mutation", serving("type Query { value: Int }", 1), "mutation { value }", "GRAPHQL_VALIDATION_FAILED"},
	} {
		t.Run(c.name, func(t *testing.T) {
			require.NotPanics(t, func() { assert.Equal(t, c.want, answer(t, c.api, c.query, "{}")) })
		})
	}
}

type color string

func echoing[A any](argumentType string) API {
	return smallAPI[A]("type Query { value: Box } type Box { echo(a: "+argumentType+"): String } "+
		"enum Color { RED, BLUE } input Point { x: Int } scalar Unknown", &box{})
}

func TestArgumentsBelowTheRoot(t *testing.T) {
	for _, c := range []struct {
		api                         API
		typ, literal, asJSON, given string
	}{
		{echoing[[]color]("[Color!]"), "[Color!]", "[RED, BLUE]", `["RED", "BLUE"]`, "['RED','BLUE']"},
		{echoing[[]color]("[Color!]"), "[Color!]", "RED", `"RED"`, "['RED']"},
		{echoing[[]color]("[Color!]"), "[Color!]", "[]", "[]", "[]"},
		{echoing[[]color]("[Color!]"), "[Color!]", "null", "null", "null"},
		{echoing[*color]("Color"), "Color", "BLUE", `"BLUE"`, "'BLUE'"},
		{echoing[[][]*int]("[[Int]]"), "[[Int]]", "[[1, null], 2]", "[[1.0, null], 2]", "[[1,null],[2]]"},
		{echoing[[]string]("[ID!]!"), "[ID!]!", `["a", 1]`, `["a", 1.0]`, "['a','1']"},
		{echoing[*float64]("Float"), "Float", "1.5", "15e-1", "1.5"},
		{echoing[float64]("Float!"), "Float!", "2", "2", "2"},
		{echoing[bool]("Boolean!"), "Boolean!", "true", "true", "true"},
	} {
		t.Run(c.typ+" "+c.literal, func(t *testing.T) {
			want := `{"value":{"echo":"` + c.given + `"}}`
			require.NotPanics(t, func() {
				assert.Equal(t, want, answer(t, c.api, "{ value { echo(a: "+c.literal+") } }", "{}"))
			})
			query := "query ($a: " + c.typ + ") { value { echo(a: $a) } }"
			assert.Equal(t, want, answer(t, c.api, query, `{"a": `+c.asJSON+"}"))
		})
	}
}

func TestFailureNullsTheNearestNullableValue(t *testing.T) {
	const good, path = `{"echo":"null"}`, " INTERNAL value[1].echo"
	for types, want := range map[[2]string]string{
		{"[Box]", "String"}:    `{"value":[` + good + `,{"echo":null}]}`,
		{"[Box]", "String!"}:   `{"value":[` + good + ",null]}",
		{"[Box]!", "String!"}:  `{"value":[` + good + ",null]}",
		{"[Box!]", "String!"}:  `{"value":null}`,
		{"[Box!]!", "String!"}: "null",
	} {
		sdl := "type Query { value: " + types[0] + " } type Box { echo(a: Int): " + types[1] + " }"
		api := serving(sdl, []*box{{}, {Name: "broken"}})
		assert.Equal(t, want+path, answer(t, api, "{ value { echo } }", "{}"), sdl)
	}
	missing := serving("type Query { value: [Box!] } type Box { name: String }", []*box{nil})
	assert.Equal(t, `{"value":null} INTERNAL value[0]`, answer(t, missing, "{ value { name } }", "{}"))
}

func TestListThatTakesFirstCostsAsAPage(t *testing.T) {
	e, err := startSmall(serving("type Query { value(first: Int = 7): [Box] } type Box { name: String }", []*box{}))
	require.NoError(t, err)
	for field, objects := range map[string]int{"value": 7, "value(first: 9)": 9} {
		query := "{ " + field + " { name a: name } }"
		cost, _, err := e.CostOf(query, nil)
		require.NoError(t, err)
		assert.Equal(t, RootCost+2*objects, cost, query)
	}
}

// tool has methods that the engine cannot call as it would a field's.
type tool struct{}

func (tool) Size(unit string) int  { return len(unit) }
func (tool) Owner() (string, bool) { return "", false }

func TestSchemasThatAreRefusedAtStart(t *testing.T) {
	const boxQuery = "type Query { value: Box } "
	for want, api := range map[string]API{
		"the directive @upper": serving(
			"directive @upper on FIELD_DEFINITION type Query { value: ID @upper }", ""),
		"Query.other: a root field needs a resolver": serving("type Query { value: Int, other: Int }", 1),
		"Box.name: it returns the root type Query":   serving(boxQuery+"type Box { name: Query }", &box{}),
		"Box.name: it takes arguments":               serving(boxQuery+"type Box { name(a: Int): String }", &box{}),
		"Box.name: string cannot hold Int":           serving(boxQuery+"type Box { name: Int }", &box{}),
		"Box.name: string cannot hold [String]":      serving(boxQuery+"type Box { name: [String] }", &box{}),
		"Box.size: engine.box has no field":          serving(boxQuery+"type Box { size: Int }", &box{}),
		"Box.size: it takes arguments":               serving(boxQuery+"type Box { size(unit: ID!): Int }", &tool{}),
		"Box.owner: its Go function must":            serving(boxQuery+"type Box { owner: ID }", &tool{}),
		"Box.echo: its Go function must":             serving(boxQuery+"type Box { echo: String }", &box{}),
		"Box.echo: the argument a: only root fields": echoing[*struct{ X int }]("Point"),
		"Box.echo: the argument a: the scalar":       echoing[*string]("Unknown"),
		"Box.echo: the argument a: int cannot hold":  echoing[int]("[Int]"),
		"Query.value: the scalar Unknown":            serving("scalar Unknown type Query { value: Unknown }", ""),
		"Query.value: int cannot hold Color":         serving("enum Color { RED } type Query { value: Color }", 1),
		"Query.value: map[string]int cannot hold":    serving(boxQuery+"type Box { name: ID }", map[string]int{}),
		"Subscription.value: its resolver must": serving(
			"type Query { value: ID } type Subscription { value: ID }", ""),
		"no field returns the type Box": serving(
			"type Query { value: Pet } union Pet = Box type Box { name: ID }", pet(nil)),
		"Home.dog: Cat is both": serving(
			"type Query { value: Home } type Home { cat: Cat, dog: Cat } type Cat { name: ID }", &home{}),
		"Pet cannot tell": serving(
			"type Query { value: Pair } type Pair { a: A, b: B } type A { name: ID } type B { name: ID } "+
				"union Pet = A | B", &struct{ A, B *box }{}),
	} {
		t.Run(want, func(t *testing.T) {
			require.NotPanics(t, func() {
				_, err := startSmall(api)
				assert.ErrorContains(t, err, want)
			})
		})
	}
}
