// Package vitess derives the set-up of a sharded keyspace from the store's declared
// tables, and checks at start that a keyspace has that set-up.
package vitess

import (
	"encoding/json"
	"fmt"
	"strings"

	"fanline/ent/migrate"
	"fanline/internal/storage/database"
	"fanline/internal/storage/store"
)

// This file turns store.Tables into what Vitess needs to shard them. A vindex is Vitess's
// function from a column's value to a shard, and a VSchema names each table's vindexes.

const (
	// integerVindex chooses a shard by an id's lowest bits, which are also its lane. So with
	// up to 64 shards, a row and the change log's record of it are on the same shard.
	integerVindex = "reverse_bits"
	textVindex    = "xxhash"
)

// vschema and the types below have the JSON form that Vitess reads.
type vschema struct {
	Sharded  bool                    `json:"sharded,omitempty"`
	Vindexes map[string]vindex       `json:"vindexes,omitempty"`
	Tables   map[string]vschemaTable `json:"tables"`
}

type vindex struct {
	Type   string            `json:"type"`
	Params map[string]string `json:"params,omitempty"`
	Owner  string            `json:"owner,omitempty"`
}

type vschemaTable struct {
	Type string `json:"type,omitempty"`
	// Vindexes starts with the primary one, which chooses the row's shard.
	Vindexes      []columnVindex `json:"column_vindexes,omitempty"`
	AutoIncrement *autoIncrement `json:"auto_increment,omitempty"`
}

type columnVindex struct {
	Column string `json:"column"`
	Name   string `json:"name"`
}

type autoIncrement struct {
	Column   string `json:"column"`
	Sequence string `json:"sequence"`
}

func holdsIntegers(t *store.Table, column string) bool {
	if t.OutsideEnt {
		return true // The one such table has only integers.
	}
	for _, table := range migrate.Tables {
		for _, c := range table.Columns {
			if table.Name == t.Name && c.Name == column {
				return c.Type.Integer()
			}
		}
	}
	panic("vitess: the schema has no column " + t.Name + "." + column)
}

// primaryVindex returns the vindex that shards by one of a table's columns.
func primaryVindex(t *store.Table, column string) columnVindex {
	if holdsIntegers(t, column) {
		return columnVindex{Column: column, Name: integerVindex}
	}
	return columnVindex{Column: column, Name: textVindex}
}

// lookupName names both a lookup vindex and the table that holds it.
func lookupName(t *store.Table, column string) string { return t.Name + "_by_" + column }

// vschemaOf returns the VSchema of the sharded keyspace.
func vschemaOf(keyspace string) vschema {
	v := vschema{
		Sharded:  true,
		Vindexes: map[string]vindex{integerVindex: {Type: integerVindex}, textVindex: {Type: textVindex}},
		Tables: map[string]vschemaTable{
			database.VersionTable: {Vindexes: []columnVindex{{Column: "version_id", Name: integerVindex}}},
		},
	}
	for _, t := range store.Tables {
		table := vschemaTable{Vindexes: []columnVindex{primaryVindex(t, t.ShardKey())}}
		if !t.SetsIDs {
			table.AutoIncrement = &autoIncrement{Column: "id", Sequence: database.Sequence(keyspace, t.Name)}
		}
		for _, column := range t.Lookups {
			name := lookupName(t, column)
			table.Vindexes = append(table.Vindexes, columnVindex{Column: column, Name: name})
			v.Vindexes[name] = lookupVindex(keyspace, t, column)
			v.Tables[name] = vschemaTable{Vindexes: []columnVindex{primaryVindex(t, column)}}
		}
		v.Tables[t.Name] = table
	}
	return v
}

// lookupVindex returns the vindex that finds a row's shard by a unique column. Vitess commits the row of a
// consistent lookup before the row that it leads to, and deletes it afterwards. So any visible row can be found.
func lookupVindex(keyspace string, t *store.Table, column string) vindex {
	return vindex{
		Type:  "consistent_lookup_unique",
		Owner: t.Name,
		Params: map[string]string{
			"table":        keyspace + "." + lookupName(t, column),
			"from":         column,
			"to":           "keyspace_id",
			"ignore_nulls": "true",
			"batch_lookup": "true",
		},
	}
}

// Files returns the contents of the generated files in deploy/vitess, by file name.
func Files(keyspace string) map[string]string {
	const header = `-- Generated from internal/storage/store/tables.go by "make generate".` +
		" Each statement is safe to repeat.\n\n"
	sequences := sequenceTables(keyspace)
	return map[string]string{
		"vschema.json":           vschemaOf(keyspace).String(),
		"lookups.sql":            header + lookupsSQL(),
		"sequences.vschema.json": sequencesVSchema(sequences).String(),
		"sequences.sql":          header + sequencesSQL(sequences),
	}
}

func lookupsSQL() string {
	const create = "CREATE TABLE IF NOT EXISTS %s (%s %s NOT NULL PRIMARY KEY, keyspace_id varbinary(8) NOT NULL);\n"
	var script strings.Builder
	for _, t := range store.Tables {
		for _, column := range t.Lookups {
			columnType := "varbinary(255)"
			if holdsIntegers(t, column) {
				columnType = "bigint"
			}
			fmt.Fprintf(&script, create, lookupName(t, column), column, columnType)
		}
	}
	return script.String()
}

// sequenceTables returns the names of the sequences, without the name of the keyspace that holds them.
func sequenceTables(keyspace string) []string {
	var names []string
	for _, t := range store.Tables {
		if !t.SetsIDs {
			_, name, _ := strings.Cut(database.Sequence(keyspace, t.Name), ".")
			names = append(names, name)
		}
	}
	return names
}

func sequencesVSchema(sequences []string) vschema {
	v := vschema{Tables: map[string]vschemaTable{}}
	for _, name := range sequences {
		v.Tables[name] = vschemaTable{Type: "sequence"}
	}
	return v
}

func sequencesSQL(sequences []string) string {
	const columns = "id bigint NOT NULL PRIMARY KEY, next_id bigint NOT NULL, cache bigint NOT NULL"
	var script strings.Builder
	for _, name := range sequences {
		fmt.Fprintf(&script, "CREATE TABLE IF NOT EXISTS %s (%s) COMMENT 'vitess_sequence';\n", name, columns)
		fmt.Fprintf(&script, "INSERT IGNORE INTO %s (id, next_id, cache) VALUES (0, 1, 1000);\n", name)
	}
	return script.String()
}

func (v vschema) String() string {
	text, _ := json.MarshalIndent(v, "", "  ") // Strings and maps of them cannot fail to encode.
	return string(text) + "\n"
}
