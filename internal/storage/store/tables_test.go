package store

import (
	"slices"
	"strings"
	"testing"

	"entgo.io/ent/dialect/sql/schema"
	"github.com/stretchr/testify/assert"

	"fanline/ent/migrate"
	"fanline/internal/domain"
)

// The erasure finds a deleted row's references by their column, and must not scan a table for that.
func TestErasedReferencesAreIndexed(t *testing.T) {
	for _, table := range Tables {
		i := slices.IndexFunc(migrate.Tables, func(t *schema.Table) bool { return t.Name == table.Name })
		for _, ref := range table.References() {
			startsWithRef := func(index *schema.Index) bool { return index.Columns[0].Name == ref.Column }
			indexed := ref.Column == "id" || slices.ContainsFunc(migrate.Tables[i].Indexes, startsWithRef)
			assert.True(t, ref.Keep || indexed, "%s needs an index that starts with %s", table.Name, ref.Column)
		}
	}
}

// A counter is changed in the locked row too, so its field must be the one into which its column is read.
func TestDerivedColumnsAreLoadedWithTheirRows(t *testing.T) {
	locked := lockedRow{user: &domain.User{}, group: &domain.Group{}, blog: &domain.Blog{}, comment: &domain.Comment{}}
	destinations := map[Kind]map[string]any{
		Users:    fieldsByColumn(userColumns, "u.", userFields(locked.user)),
		Groups:   fieldsByColumn(groupColumns, "", groupFields(locked.group)),
		Blogs:    fieldsByColumn(blogColumns, "b.", blogFields(locked.blog)),
		Comments: fieldsByColumn(commentColumns, "", commentFields(locked.comment)),
	}
	for _, table := range Tables {
		for _, ref := range table.Others {
			assert.Empty(t, ref.counters, "%s.%s is among Others, so it cannot have a counter", table.Name, ref.Column)
		}
		for _, ref := range table.References() {
			for _, c := range ref.counters {
				assert.Same(t, destinations[ref.To][c.column], c.field(locked), c.column)
				if c.versionColumn != "" {
					assert.Same(t, destinations[ref.To][c.versionColumn], c.versionField(locked), c.versionColumn)
				}
				if c.newestColumn != "" {
					assert.Same(t, destinations[ref.To][c.newestColumn], c.newestField(locked), c.newestColumn)
				}
			}
		}
	}
}

func fieldsByColumn(columns, prefix string, fields []any) map[string]any {
	byColumn := map[string]any{}
	for i, column := range strings.Split(columns, ", ") {
		byColumn[strings.TrimPrefix(column, prefix)] = fields[i]
	}
	return byColumn
}
