package store

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"fanline/internal/domain/lists"
)

// userColumnsOf returns the columns that name a user. TestEveryIDColumnIsDeclared sees to it that none is undeclared.
func userColumnsOf(tables []*Table) []string {
	columns := []string{"users.id"}
	for _, t := range tables {
		for _, ref := range t.References() {
			if ref.To == Users {
				columns = append(columns, t.Name+"."+ref.Column)
			}
		}
	}
	return columns
}

func TestExportCoversEveryTable(t *testing.T) {
	decided := append(lists.Map(Parts, Part.Source), slices.Collect(maps.Keys(LeftOutOfParts))...)
	assert.ElementsMatch(t, userColumnsOf(Tables), decided, "add each new column to Parts or to LeftOutOfParts")

	planted := &Table{Name: "diaries", Owner: Reference{Column: "writer_id", To: Users}}
	assert.Equal(t, []string{"diaries.writer_id"},
		lists.Without(userColumnsOf(append([]*Table{planted}, Tables...)), decided))
}
