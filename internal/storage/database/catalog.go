package database

import (
	"context"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// StoredTable is a table as the database has it, whichever release made it.
type StoredTable struct {
	Name    string
	Columns []StoredColumn
}

// StoredColumn is a column with the type that it was declared with, in lower case.
type StoredColumn struct{ Name, Type string }

// IsBool reports whether the column was declared as bool, which MySQL stores as tinyint(1).
func (c StoredColumn) IsBool() bool {
	return strings.HasPrefix(c.Type, "bool") || c.Type == "tinyint(1)"
}

// IsInteger reports whether the column holds whole numbers.
func (c StoredColumn) IsInteger() bool { return strings.Contains(c.Type, "int") }

const (
	mysqlTablesQuery = "SELECT table_name FROM information_schema.tables" +
		" WHERE table_schema = DATABASE() AND table_type <> 'VIEW' ORDER BY 1"
	mysqlColumnsQuery = "SELECT column_name, LOWER(column_type) FROM information_schema.columns" +
		" WHERE table_schema = DATABASE() AND table_name = ? ORDER BY ordinal_position"

	sqliteTablesQuery  = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY 1"
	sqliteColumnsQuery = "SELECT name, LOWER(type) FROM pragma_table_info(?) ORDER BY cid"
)

// Tables describes Fanline's tables as they are in the database. It leaves out
// the tables and columns that no migration names, since somebody else added those.
func (db *DB) Tables(ctx context.Context, q Querier) ([]StoredTable, error) {
	inMigrations, err := db.wordsInMigrations()
	if err != nil {
		return nil, err
	}
	names, err := Column[string](ctx, q, db.mysqlOrSQLite(mysqlTablesQuery, sqliteTablesQuery))
	if err != nil {
		return nil, fmt.Errorf("listing the tables: %w", err)
	}
	var tables []StoredTable
	for _, name := range names {
		if !inMigrations[name] {
			continue
		}
		columns, err := db.columnsOf(ctx, q, name)
		if err != nil {
			return nil, fmt.Errorf("listing the columns of %s: %w", name, err)
		}
		columns = slices.DeleteFunc(columns, func(c StoredColumn) bool { return !inMigrations[c.Name] })
		tables = append(tables, StoredTable{Name: name, Columns: columns})
	}
	return tables, nil
}

// columnsOf returns a table's columns, or none if the table does not exist.
func (db *DB) columnsOf(ctx context.Context, q Querier, table string) ([]StoredColumn, error) {
	fields := func(c *StoredColumn) []any { return []any{&c.Name, &c.Type} }
	return Select(ctx, q, fields, db.mysqlOrSQLite(mysqlColumnsQuery, sqliteColumnsQuery), table)
}

func (db *DB) hasTable(ctx context.Context, q Querier, table string) (bool, error) {
	columns, err := db.columnsOf(ctx, q, table)
	if err != nil {
		return false, err
	}
	return len(columns) > 0, nil
}

// commentOrWord matches an SQL comment as a whole, so that the words inside it do not match by themselves.
var commentOrWord = regexp.MustCompile(`--.*|\w+`)

// wordsInMigrations returns a set that has every word of the migrations' statements, and the fence's columns.
func (db *DB) wordsInMigrations() (map[string]bool, error) {
	paths, err := fs.Glob(db.migrations, db.migrationsFolder()+"/*.sql")
	if err != nil {
		return nil, err
	}
	words := map[string]bool{}
	for _, step := range fenceSteps {
		words[step.newColumn] = true
	}
	for _, path := range paths {
		text, err := fs.ReadFile(db.migrations, path)
		if err != nil {
			return nil, err
		}
		for _, word := range commentOrWord.FindAllString(string(text), -1) {
			words[word] = true
		}
	}
	return words, nil
}
