package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/graph"
	"fanline/graph/engine"
)

func TestCost(t *testing.T) {
	e, err := engine.New(new(graph.Resolver).API(), engine.Options{})
	require.NoError(t, err)
	const root, list = engine.RootCost, 20
	followers := func(first, inner string) string {
		return "followers(first: " + first + ") { nodes { " + inner + " } }"
	}

	for _, c := range []struct {
		name      string
		query     string
		variables map[string]any
		want      int
	}{
		{name: "a plain field costs 1", query: `{ viewer { id handle } }`, want: root + 2},
		{name: "merged fields count once", query: `{ viewer { id id } viewer { id } }`, want: root + 1},
		{name: "each alias counts", query: `{ a: viewer { id } b: viewer { id } }`, want: 2 * (root + 1)},
		{name: "a skipped field is free", query: `{ viewer { id handle @skip(if: true) } }`, want: root + 1},
		{name: "the default page size", query: `{ feed { nodes { id } } }`, want: root + 1 + 20},
		{name: "first", query: `{ feed(first: 5) { nodes { id } } }`, want: root + 1 + 5},
		{name: "last", query: `{ feed(last: 3) { nodes { id } } }`, want: root + 1 + 3},
		{name: "a size that will be refused", query: `{ feed(first: 101) { nodes { id } } }`, want: root + 1},
		{name: "rows count unselected", query: `{ feed(first: 50) { __typename } }`, want: root + 50},
		{name: "a list sized by an argument", query: `{ nodes(ids: ["a", "b", "c"]) { id } }`, want: root + 3 + 3},
		{name: "a child's cost", query: `{ searchUsers(prefix: "a") { totalCount } }`, want: root + 2000},
		{
			name:      "a size in a variable",
			query:     `query ($n: Int) { feed(first: $n) { nodes { id } } }`,
			variables: map[string]any{"n": 7},
			want:      root + 1 + 7,
		},
		{
			name:  "text in an argument",
			query: `{ user(handle: "` + strings.Repeat("a", 350) + `") { id } }`,
			want:  root + 3 + 1,
		},
		{
			name:  "an interface costs as much as its dearest type",
			query: `{ node(id: "a") { ... on User { id handle bio } ... on Blog { id } } }`,
			want:  root + 3,
		},
		{
			name:  "nested pages multiply",
			query: "{ viewer { " + followers("10", followers("5", "id")) + " } }",
			want:  root + list + 1 + 10*(list+1+5),
		},
		{
			name:  "a cost over the limit is capped",
			query: "{ viewer { " + followers("100", followers("100", followers("100", "id"))) + " } }",
			want:  50_001,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			cost, _, err := e.CostOf(c.query, c.variables)
			require.NoError(t, err)
			assert.Equal(t, c.want, cost)
		})
	}
}

func TestPlainFieldsWeighAQuarter(t *testing.T) {
	e, err := engine.New(new(graph.Resolver).API(), engine.Options{})
	require.NoError(t, err)
	var fields strings.Builder
	for i := range 80 {
		fmt.Fprintf(&fields, " a%d: id", i)
	}
	for query, want := range map[string][2]int{
		"{ feed(first: 100) { nodes {" + fields.String() + "} } }":            {8101, 2100},
		"{ feed(first: 100) { nodes { likers(first: 40) { __typename } } } }": {6101, 6100},
	} {
		cost, weight, err := e.CostOf(query, nil)
		require.NoError(t, err)
		assert.Equal(t, want, [2]int{cost, weight})
	}
}
