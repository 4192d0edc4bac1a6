//go:build integration && !unsharded

package data_test

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fanline/internal/domain/lists"
	"fanline/test/harness"
	"fanline/test/harness/testdb"
)

// These tests fill a table with awkward text, export it with a database's own
// programs, import the file, and compare each value through the API.

// awkwardTexts are generated. Each one stands in the middle of a row and at its end.
var awkwardTexts = []string{
	"first\nrow, with, commas", `"opens a quote`, "between", `closes it"`, `"quoted"`, `""`, "it's",
	"a\tb", "a\r\nb", "ends with CR\r", "ends with LF\n", "\nstarts with LF", "\tx\t", "x\n\n\ny", " padded ",
	`C:\new\table`, `ends with \`, `\\`, "backslash \\\nLF", "backslash \\\ttab", `\N`, `\.`, `\0`, `\"`, "x\n\\.\ny",
	"null", " NULL", "# no comment", "a,b;c|d", "\x01\b\f\v\x1a\x7f", "茶 😀 é\u2028\ufeff\ufffd", "<b>&amp;</b>",
}

const (
	reviewColumns = "id,user_id,title,images,shop_id,price,created_at,content"
	firstReviewID = 9007199254740993 // The first integer that a float64 cannot hold.
	reviewImages  = `["https://cdn.example/w_1,h_2/a.png?q=\"x\"", "/b.png"]`
)

// reviewRows returns the VALUES of a table with reviewColumns: a row for each text, and
// one of NULLs. literal writes a string in the database's SQL, and at is the rows' time.
func reviewRows(texts []string, literal func(string) string, at string) string {
	var rows []string
	for i, text := range texts {
		rows = append(rows, fmt.Sprintf("(%d, %d, %s, %s, 18446744073709551615, 12.50, %s, %[3]s)",
			firstReviewID+i, 1+i%2, literal(text), literal(reviewImages), at))
	}
	nulls := fmt.Sprintf("(%d, 1, NULL, NULL, NULL, NULL, %s, 'nulls')", firstReviewID+len(texts), at)
	return strings.Join(append(rows, nulls), ", ")
}

// requireExactImport imports an export of reviewRows, once without the flags that name its dialect, which must fail.
func requireExactImport(t *testing.T, export string, texts []string, dialectFlags, otherFlags string) {
	w := harness.NewWorld(t, testdb.SQLOnly)
	args := append(words(otherFlags), "--blogs", harness.WriteFile(t, "reviews.txt", export),
		"--tag=shop=shop_id", "--metadata=shop_id:number,price:number,title")
	assert.Contains(t, refusedImport(w, append(args, "--skip-invalid")...), words(dialectFlags)[0][len("--dialect="):])
	w.MustImport(append(args, words(dialectFlags)...)...)

	var ids []string
	for i := range len(texts) + 1 {
		ids = append(ids, strconv.Itoa(firstReviewID+i))
	}
	require.Equal(t, len(ids), w.Count("blogs"))
	blogs := w.ActingAs("1").Must(`query($ids: [String!]!) { blogsByExternalId(externalIds: $ids) {
		title content imageUrls metadata tags createdAt author { id } } }`, vars{"ids": ids}).Array()
	authors := lists.Map(words("1 2"), func(id string) string {
		return w.ActingAs(id).Must("{ viewer { id } }").Get("id").Str
	})
	for i, text := range texts {
		blog := blogs[i]
		assert.Equal(t, []string{text, text, text},
			[]string{blog.Get("title").Str, blog.Get("content").Str, blog.Get("metadata.title").Str})
		assert.Equal(t, authors[i%2], blog.Get("author.id").Str)
		assert.JSONEq(t, reviewImages, blog.Get("imageUrls").Raw)
		assert.Equal(t, `[18446744073709551615,12.50,["shop:18446744073709551615"],"2022-01-11T08:05:47.123Z"]`,
			blog.Get("[metadata.shop_id,metadata.price,tags,createdAt]").Raw)
	}
	assert.Equal(t, `[null,"nulls",[],null,[]]`, blogs[len(texts)].Get("[title,content,imageUrls,metadata,tags]").Raw)
}

func TestImportReadsWhatMySQLExports(t *testing.T) {
	t.Parallel()
	source, err := url.Parse(testdb.MySQL.Database(t))
	require.NoError(t, err)
	db, err := sql.Open("mysql", source.User.String()+"@tcp("+source.Host+")"+source.Path+"?multiStatements=true")
	require.NoError(t, err)
	defer db.Close()
	texts := append(slices.Clone(awkwardTexts), "a\x00b", "NULL")
	literal := func(text string) string { return fmt.Sprintf("CONVERT(X'%x' USING utf8mb4)", text) }
	_, err = db.Exec(`SET time_zone = '+08:00';
		CREATE TABLE reviews (id BIGINT PRIMARY KEY, user_id INT, title VARCHAR(255), images JSON,
			shop_id BIGINT UNSIGNED,
			price DECIMAL(6, 2), created_at TIMESTAMP(6) NULL, content TEXT) CHARACTER SET utf8mb4;
		INSERT INTO reviews VALUES ` + reviewRows(texts, literal, "'2022-01-11 16:05:47.123456'"))
	require.NoError(t, err)
	var folder string
	require.NoError(t, db.QueryRow("SELECT @@secure_file_priv").Scan(&folder))

	client, dump := harness.MySQLClients(t)
	name := source.Path[1:]
	run := func(program string, args ...string) string {
		login := words(fmt.Sprintf("--no-defaults --default-character-set=utf8mb4 -h %s -P %s -u %s",
			source.Hostname(), source.Port(), source.User.Username()))
		cmd := exec.Command(program, slices.Concat(login, args, []string{name})...)
		secret, _ := source.User.Password()
		cmd.Env = append(os.Environ(), "MYSQL_PWD="+secret)
		return harness.OutputOf(t, cmd)
	}
	read := func(path string) string {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		return string(text)
	}
	folder = filepath.Join(folder, name)
	require.NoError(t, os.Mkdir(folder, 0o700))

	// mysql --batch cannot tell the text NULL from no value, so that row is left out of its export.
	const query = "SET time_zone = '+08:00'; SELECT * FROM reviews"
	batchQuery := fmt.Sprintf("SET time_zone = '+08:00'; SELECT LEAST(id, %d) AS %s "+
		"FROM reviews WHERE content <> BINARY 'NULL'", firstReviewID+len(texts)-1, reviewColumns)
	batch, bare := run(client, "--batch", "-e", batchQuery), run(client,
		"--batch", "--skip-column-names", "-e", batchQuery)
	run(client, "-e", query+" INTO OUTFILE '"+folder+"/outfile' CHARACTER SET utf8mb4")
	run(dump, "--tab="+folder)

	const inOrder = " --columns=" + reviewColumns
	t.Run("batch", func(t *testing.T) {
		requireExactImport(t, batch, texts[:len(texts)-1], "--dialect=mysql --null-word=null", "--timezone=+08:00")
	})
	t.Run("batch without a header", func(t *testing.T) {
		requireExactImport(t, bare, texts[:len(texts)-1],
			"--dialect=mysql --null-word=null", "--timezone=+08:00"+inOrder)
	})
	t.Run("INTO OUTFILE", func(t *testing.T) {
		requireExactImport(t, read(folder+"/outfile"), texts,
			"--dialect=mysql --null-word=text", "--timezone=+08:00"+inOrder)
	})
	t.Run("mysqldump", func(t *testing.T) { // It writes a TIMESTAMP in UTC.
		requireExactImport(t, read(folder+"/reviews.txt"), texts, "--dialect=mysql --null-word=text", inOrder)
	})
	for name, form := range map[string]string{
		"commas":     `FIELDS TERMINATED BY ',' OPTIONALLY ENCLOSED BY '"'`,
		"enclosed":   `FIELDS ENCLOSED BY '"'`,
		"semicolons": `FIELDS TERMINATED BY ';' ENCLOSED BY '"' LINES TERMINATED BY '\r\n'`,
	} {
		run(client, "-e", query+" INTO OUTFILE '"+folder+"/"+name+"' CHARACTER SET utf8mb4 "+form)
		t.Run(form, func(t *testing.T) {
			requireExactImport(t, read(folder+"/"+name), texts,
				"--dialect=mysql-csv --null-word=text", "--timezone=+08:00"+inOrder)
		})
	}
	t.Run("commas without quotes", func(t *testing.T) {
		export := func(name, where string) []string {
			run(client, "-e", query+where+" INTO OUTFILE '"+folder+name+"' CHARACTER SET utf8mb4 "+
				"FIELDS TERMINATED BY ','")
			return words("--dialect=mysql-csv --null-word=text --blogs " + folder + name + inOrder)
		}
		w := harness.NewWorld(t, testdb.SQLOnly)
		assert.Contains(t, refusedImport(w, append(export("/all", ""), "--skip-invalid")...), "OPTIONALLY ENCLOSED BY")
		w.MustImport(export("/some", ` WHERE content NOT LIKE '"%'`)...)
		assert.Equal(t, 1, w.Count("blogs WHERE content = 'a,b;c|d'"))
	})
	t.Run("BIT and BINARY", func(t *testing.T) {
		w := harness.NewWorld(t, testdb.SQLOnly)
		run(client, "-e", `CREATE TABLE people (id BINARY(16), is_private BIT(1));
			INSERT INTO people VALUES (X'3f2504e04f8911d39a0c0305e82c3301', 1), (X'00ff04e04f8911d39a0c0305e82c3302',
				0)`)
		export := func(columns string) []string {
			file := harness.WriteFile(t, "people.tsv", run(client, "--batch", "-e", "SELECT "+columns+" FROM people"))
			return []string{"--dialect=mysql", "--users", file}
		}
		const readableID, readableBit = "LOWER(HEX(id)) AS id", "is_private + 0 AS is_private"
		assert.Contains(t, refusedImport(w, export("id, "+readableBit)...), "SELECT "+readableID)
		assert.Contains(t, refusedImport(w, export(readableID+", is_private")...), "SELECT "+readableBit)
		w.MustImport(export(readableID + ", " + readableBit)...)
		assert.Equal(t, 1, w.Count("users WHERE is_private AND external_id = '3f2504e04f8911d39a0c0305e82c3301'"))
	})
	t.Run("the wrong dialect is refused", func(t *testing.T) {
		w := harness.NewWorld(t, testdb.SQLOnly)
		assert.Contains(t,
			refusedImport(w, "--blogs", harness.WriteFile(t, "batch", batch), "--dialect=mysql", "--skip-invalid"),
			"--null-word")
		assert.Contains(t, refusedImport(w, words("--blogs "+folder+"/commas"+inOrder)...), "--dialect mysql-csv")
		assert.Contains(t, refusedImport(w, words("--dialect=mysql --blogs "+folder+"/commas"+inOrder)...),
			"has no tab")
		assert.Contains(t, refusedImport(w, words("--dialect=mysql --blogs "+folder+"/enclosed"+inOrder)...),
			"mysql-csv")
		rawFile := harness.WriteFile(t, "raw", run(client, "--batch", "--raw", "-e", query))
		assert.Contains(t, refusedImport(w, "--dialect=mysql", "--null-word=null", "--blogs", rawFile), "--raw")
	})
}

// startPostgres starts a PostgreSQL that listens only on a socket of its own, and returns a function that runs SQL with
// psql.
func startPostgres(t *testing.T) (psql func(statement string) string) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb") // Debian keeps the server off the PATH.
	if onPath, err := exec.LookPath("initdb"); err == nil {
		found = append(found, onPath)
	}
	require.NotEmpty(t, found, "found no initdb; install PostgreSQL 15 or later")
	initdb, err := filepath.EvalSymlinks(found[len(found)-1]) // The other programs lie beside the real one.
	require.NoError(t, err)
	dir, err := os.MkdirTemp("", "fanline-postgres-") // Another user cannot reach into t.TempDir.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	var owner *syscall.Credential
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		nobody, err := user.Lookup("nobody")
		require.NoError(t, err)
		id, err := strconv.Atoi(nobody.Uid)
		require.NoError(t, err)
		require.NoError(t, os.Chown(dir, id, id))
		owner = &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(filepath.Join(filepath.Dir(initdb), program), args...)
		cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: owner}
		cmd.Env = []string{"PGDATA=" + dir + "/data", "PGHOST=" + dir, "PGUSER=postgres", "PGCLIENTENCODING=UTF8"}
		return cmd
	}
	harness.OutputOf(t,
		command("initdb", words("--no-sync --no-locale --encoding=UTF8 --auth=trust --username=postgres")...))
	server := command("postgres", "-F", "-k", dir, "-c", "listen_addresses=")
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Signal(syscall.SIGQUIT)
		_ = server.Wait()
	})
	harness.Eventually(t, "PostgreSQL is ready", func() bool { return command("pg_isready").Run() == nil })
	return func(statement string) string {
		return harness.OutputOf(t, command("psql", "--no-psqlrc", "--quiet", "-c", statement))
	}
}

func TestImportReadsWhatPostgreSQLExports(t *testing.T) {
	t.Parallel()
	psql := startPostgres(t)
	texts := append(slices.Clone(awkwardTexts), "NULL") // PostgreSQL's text cannot hold a NUL.
	literal := func(text string) string { return fmt.Sprintf(`convert_from('\x%x', 'UTF8')`, text) }
	psql(`CREATE TABLE reviews (id bigint, user_id int, title text, images text, shop_id numeric,
		price numeric(6, 2), created_at timestamptz, content text);
		INSERT INTO reviews VALUES ` + reviewRows(texts, literal, "'2022-01-11 16:05:47.123456+08'") + `;
		ALTER TABLE reviews ALTER images TYPE jsonb USING images::jsonb`)

	t.Run("with a header", func(t *testing.T) {
		requireExactImport(t, psql("SET timezone = 'Asia/Kolkata'; COPY reviews TO STDOUT (HEADER)"),
			texts, "--dialect=postgres", "")
	})
	t.Run("without", func(t *testing.T) {
		requireExactImport(t, psql("SET timezone = 'America/Denver'; COPY reviews TO STDOUT"),
			texts, "--dialect=postgres", "--columns="+reviewColumns)
	})
}
