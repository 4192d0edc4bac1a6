package storage_test

import (
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain"
	"fanline/internal/domain/ident"
	"fanline/internal/storage/store"
	"fanline/test/harness"
)

// unlogged are the tables whose changes need no record, with the reason.
var unlogged = map[string]string{
	"deployments":         "every catch-up reads its one row whole",
	"tombstones":          "one is cached only for as long as its user is",
	"blog_tags":           "no node caches it",
	"user_names":          "no node caches it",
	"group_names":         "no node caches it",
	"hashtag_uses":        "no node caches it",
	"indexed_blogs":       "no node caches it",
	"uploads":             "no node caches it",
	"search_terms":        "no node caches it",
	"feed_positions":      "no node caches it",
	"rankings":            "no node caches it",
	"notifications":       "a new one changes its mailbox, and one that is removed was hidden already",
	"notification_actors": "a new one changes its mailbox, and one that is removed was hidden already",
	"holds":               "no node caches it",
	"webhooks":            "no node caches it",
	"webhook_messages":    "no node caches it",
	"write_log":           "it is the change log",
	"write_log_lanes":     "it is the head of the change log",
}

// loggedWhenAdded are the tables of which only a new row needs a record, with the reason.
var loggedWhenAdded = map[string]string{
	"reports":    "no node caches it",
	"deliveries": "nodes ask which ones are left, and it does no harm to take a finished one for pending",
}

// loggedAsListing are the tables whose rows the change log names only by the list that they are in, with the reason.
var loggedAsListing = map[string]string{
	"group_entries": "nodes cache a group's outbox, and no single entry",
}

// listingColumns decide whether and where a row is in its outbox.
var listingColumns = words("created_at taken_down unlisted removed")

// storedRow holds a row's values by column, and is nil for a row that does not exist.
type storedRow map[string]sql.NullString

func (r storedRow) number(column string) int64 {
	n, _ := strconv.ParseInt(r[column].String, 10, 64)
	return n
}

// rowName is a table and an id.
type rowName struct {
	table string
	id    int64
}

// allRows reads every table that the database has, whether the store declares it or not.
func allRows(w *harness.World) map[rowName]storedRow {
	tables, err := w.DB.Tables(w.TB.Context(), w.DB)
	require.NoError(w.TB, err)
	all := map[rowName]storedRow{}
	for _, table := range tables {
		if unlogged[table.Name] == "" {
			for _, row := range rowsOf(w, table.Name) {
				all[rowName{table.Name, row.number("id")}] = row
			}
		}
	}
	return all
}

func rowsOf(w *harness.World, table string) (all []storedRow) {
	rows, err := w.DB.QueryContext(w.TB.Context(), "SELECT * FROM "+table)
	require.NoError(w.TB, err)
	defer rows.Close()
	columns, err := rows.Columns()
	require.NoError(w.TB, err)
	for rows.Next() {
		cells := make([]any, len(columns))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		require.NoError(w.TB, rows.Scan(cells...))
		row := storedRow{}
		for i, column := range columns {
			row[column] = *cells[i].(*sql.NullString)
		}
		all = append(all, row)
	}
	require.NoError(w.TB, rows.Err())
	return all
}

// changesDue returns what the change log must say of a row that went from one state to another.
func changesDue(name rowName, before, after storedRow) (due []store.Change) {
	if before != nil && loggedWhenAdded[name.table] != "" {
		return nil
	}
	table := &store.Table{}
	if i := slices.IndexFunc(store.Tables, func(t *store.Table) bool { return t.Name == name.table }); i >= 0 {
		table = store.Tables[i]
	}
	for _, row := range []storedRow{before, after} {
		if row == nil {
			continue
		}
		change := store.Change{Kind: store.Kind(name.table), Key: name.id}
		if change.Kind == store.Users {
			change.Owner = ident.UserID(name.id)
		} else if table.Owner.Column != "" {
			change.Owner = ident.UserID(row.number(table.Owner.Column))
		}
		if table.Link || change.Kind == store.Deliveries {
			change.Key = row.number(table.Target.Column)
		}
		if loggedAsListing[name.table] == "" {
			due = append(due, change)
		}
		if name.table == "reposts" {
			due = append(due,
				store.Change{Kind: store.Blogs, Owner: change.Owner, Key: name.id + int64(ident.RepostBase)})
		}
		if change.Kind == store.Comments && (before == nil || after == nil) {
			kind, key := store.ThreadKey(domain.Thread{
				BlogID:   ident.BlogID(row.number("blog_id")),
				ParentID: ident.CommentID(row.number("parent_id")),
			})
			due = append(due, store.Change{Kind: kind, Owner: change.Owner, Key: key})
		}
		moved := slices.ContainsFunc(listingColumns, func(c string) bool { return before[c] != after[c] })
		if table.Listing != "" && moved {
			due = append(due, store.Change{Kind: table.Listing, Owner: change.Owner})
		}
	}
	return slices.Compact(due)
}

// requireKnownToTheCache fails for a kind of change that Cache.Drop does not know, and so empties the whole cache for.
func requireKnownToTheCache(w *harness.World, what string, changes []store.Change) {
	for _, change := range changes {
		if change.Kind != store.Everything {
			resets := harness.Rise(w.Metrics.MemoryResets, func() { w.Memory.Drop([]store.Change{change}) })
			assert.Zero(w.TB, resets, "%s logs the kind %q; add it to Cache.Drop", what, change.Kind)
		}
	}
}

// requireLogged is changedTables for a write that must change some rows.
func requireLogged(w *harness.World, what string, write func()) []string {
	w.TB.Helper()
	tables := changedTables(w, what, write)
	require.NotEmpty(w.TB, tables, "%s changed no row, so it shows nothing", what)
	return tables
}

// changedTables requires that the change log names each row that a write changes. It returns the tables that they are
// in.
func changedTables(w *harness.World, what string, write func()) (tables []string) {
	w.TB.Helper()
	before := allRows(w)
	logged := w.ChangesLogged(write)
	requireKnownToTheCache(w, what, logged)
	after := allRows(w)
	either := maps.Clone(before)
	maps.Copy(either, after)
	for name := range either {
		if maps.Equal(before[name], after[name]) {
			continue
		}
		tables = append(tables, name.table)
		for _, due := range changesDue(name, before[name], after[name]) {
			if !slices.Contains(logged, due) {
				complaint := fmt.Sprintf("%s changed row %d of %s, but the change log lacks %+v",
					what, name.id, name.table, due)
				assert.Fail(w.TB, complaint, "It has %+v.", logged)
			}
		}
	}
	return tables
}
