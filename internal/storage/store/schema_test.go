package store_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/ent"
	"fanline/ent/migrate"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
	"fanline/internal/telemetry/metrics"
	"fanline/test/harness/testdb"
)

func open(t *testing.T, connections int) *database.DB {
	db, err := database.Open(t.Context(), testdb.SQLOnly.Database(t), connections, metrics.New())
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, db.Close()) })
	return db
}

func TestMigrationsMatchTheEntSchema(t *testing.T) {
	t.Parallel()
	db := open(t, 4)
	name := dialect.SQLite
	if db.IsMySQL() {
		name = dialect.MySQL
	}
	// diff returns the SQL that would make the database match the Ent schema.
	diff := func() string {
		var statements strings.Builder
		client := ent.NewClient(ent.Driver(entsql.OpenDB(name, db.Unwrap())))
		require.NoError(t, client.Schema.WriteTo(t.Context(), &statements,
			migrate.WithForeignKeys(false), migrate.WithDropColumn(true), migrate.WithDropIndex(true)))
		withoutPragmas := strings.NewReplacer("PRAGMA foreign_keys = off;\n", "", "PRAGMA foreign_keys = on;\n", "")
		return withoutPragmas.Replace(statements.String())
	}
	assert.Empty(t, diff(), "add these statements as a new migration")

	_, err := db.ExecContext(t.Context(), "ALTER TABLE users DROP COLUMN bio")
	require.NoError(t, err)
	assert.Contains(t, diff(), "bio", "the comparison notices a difference")
}

// An id column is an integer whose name ends in _id, or any column with the Go type of an id.
func TestEveryIDColumnIsDeclared(t *testing.T) {
	typed := map[string]store.Kind{}
	for client := range reflect.TypeFor[ent.Client]().Fields() {
		get, ok := client.Type.MethodByName("Get")
		if !ok || !client.IsExported() {
			continue
		}
		for field := range get.Type.Out(0).Elem().Fields() {
			column, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if field.Type.Kind() == reflect.Pointer {
				field.Type = field.Type.Elem()
			}
			switch field.Type {
			case reflect.TypeFor[ident.UserID]():
				typed[column] = store.Users
			case reflect.TypeFor[ident.BlogID]():
				typed[column] = store.Blogs
			case reflect.TypeFor[ident.CommentID]():
				typed[column] = store.Comments
			case reflect.TypeFor[ident.NotificationID]():
				typed[column] = store.Notifications
			case reflect.TypeFor[ident.ListID]():
				typed[column] = store.Lists
			case reflect.TypeFor[ident.GroupID]():
				typed[column] = store.Groups
			}
		}
	}
	delete(typed, "id")
	delete(typed, "after_follower") // It is a position among a delivery's followers, and needs no such user.

	inEnt := slices.DeleteFunc(slices.Clone(store.Tables), func(t *store.Table) bool { return t.OutsideEnt })
	require.Len(t, inEnt, len(migrate.Tables), "store.Tables must list every table")
	for _, table := range migrate.Tables {
		i := slices.IndexFunc(store.Tables, func(t *store.Table) bool { return t.Name == table.Name })
		require.GreaterOrEqual(t, i, 0, "add %s to store.Tables", table.Name)
		want, declared := map[string]store.Kind{}, map[string]store.Kind{}
		for _, column := range table.Columns {
			if typed[column.Name] != "" || column.Type.Integer() && strings.HasSuffix(column.Name, "_id") {
				want[column.Name] = typed[column.Name]
			}
		}
		references := store.Tables[i].References()
		for _, ref := range references {
			declared[ref.Column] = ref.To
		}
		delete(declared, "id") // A group owns itself, and an indexed blog has the id of the blog.
		assert.Equal(t, want, declared, "the references of %s in store.Tables", table.Name)
		if len(references) > 0 {
			assert.Contains(t, []store.Kind{store.Users, store.Groups}, store.Tables[i].Owner.To,
				"the owner of %s is a user or a group", table.Name)
		}
	}
}
