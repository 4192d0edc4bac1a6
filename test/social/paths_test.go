//go:build slow

package social_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2/ast"

	executable "fanline/graph/generated"
	"fanline/internal/domain/lists"
)

// This file writes, from the schema, the operations that the tests of who sees what send.

func servedSchema() *ast.Schema { return executable.NewExecutableSchema(executable.Config{}).Schema() }

// paths writes the selection of every path from a type to the content of a blog or a comment, or to a user's guarded
// fields.
type paths struct {
	*testing.T
	schema *ast.Schema
	// heads has, by the name of a type, what every selection on that type starts with.
	heads map[string]string
	// pageSize is for nested lists. It is small, since the sizes of pages multiply.
	pageSize int
	// followLists is set if the paths also lead to a user's lists of users.
	followLists bool
	// longest is the most bytes in a selection. It keeps an operation within the limits on selections and cost.
	longest int
}

// deepest is the last level at which a user's blogs can be selected within the limit on depth.
const deepest = 11

// operations returns the operations that together walk every path from a root field.
func (p paths) operations(of *ast.Definition, f *ast.FieldDefinition, args string, pageSize int) []string {
	p.longest = 6000
	if f.Arguments.ForName("first") != nil {
		p.longest = min(p.longest, 24_000/pageSize)
	}
	return lists.Map(p.from(p.schema.Types[f.Type.Name()], nil), func(selection string) string {
		return fmt.Sprintf("%s { %s%s }", strings.ToLower(of.Name), call(f, args, pageSize), selection)
	})
}

// from returns selections that together hold every path, and none for a type that leads to neither.
// A path meets no type twice, and ends in the first user's fields.
func (p paths) from(of *ast.Definition, above []string) []string {
	if of.IsLeafType() || slices.Contains(above, of.Name) || len(above) >= deepest {
		return nil
	}
	underUser := slices.Contains(above, "User")
	above = append(slices.Clone(above), of.Name)
	var parts []string
	switch {
	case of.IsAbstractType():
		// Each type gets selections of its own, since fields of one name differ in type.
		for _, possible := range p.schema.GetPossibleTypes(of) {
			for _, inner := range p.from(possible, above) {
				parts = append(parts, " { ... on "+possible.Name+inner+" }")
			}
		}
		return parts
	case of.Name == "User":
		above = []string{"User"}
	case of.Name == "UserList" && underUser:
		return nil // Such a list is always the viewer's. The mutations on lists lead to its members.
	case of.Name == "Blog" && underUser:
		return []string{" { secret: content }"}
	case of.Name == "Blog":
		parts = append(parts, "repostOf { secret: content } quoteOf { secret: content }")
	case of.Name == "UserConnection" && underUser && p.followLists:
		return []string{" { totalCount nodes { id } edges { cursor } }"}
	}
	for _, f := range of.Fields {
		for _, inner := range p.from(p.schema.Types[f.Type.Name()], above) {
			if of.Name == "User" {
				require.Contains(p, guardedFields, f.Name, "say who may read User.%s", f.Name)
			}
			parts = append(parts, call(f, "", p.pageSize)+inner)
		}
	}
	head := p.heads[of.Name]
	if len(parts) > 0 && of.Fields.ForName("userErrors") != nil {
		head = "userErrors { code }"
	}
	return lists.Map(p.pack(parts), func(fields string) string { return " { " + head + " " + fields + " }" })
}

// pack joins parts into as few selections as it can.
func (p paths) pack(parts []string) []string {
	var packed []string
	for _, part := range parts {
		if last := len(packed) - 1; last >= 0 && len(packed[last])+len(part) <= p.longest {
			packed[last] += " " + part
		} else {
			packed = append(packed, part)
		}
	}
	return packed
}

// call writes a field with its arguments, and gives a list a page size unless the arguments have one.
func call(f *ast.FieldDefinition, args string, pageSize int) string {
	if f.Arguments.ForName("first") != nil && !strings.Contains(args, "first") {
		args += fmt.Sprint(" first: ", pageSize)
	}
	if args == "" {
		return f.Name
	}
	return f.Name + "(" + args + ")"
}
