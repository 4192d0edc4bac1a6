//go:build integration

package backend_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fanline/test/harness"
)

// The acts are seeded. Where each falls among the guide's commands depends on the machine, and must not matter.
func TestTheGuideEndsInStepWithAnAppThatKeepsRunning(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			g := newGuide(t)
			_, err := g.app.Exec(harness.ReadText(t, "../../examples/reviews/app.sql"))
			require.NoError(t, err)
			app := &reviewApp{guide: g, random: rand.New(rand.NewPCG(seed, 0)), lastID: 1000, isPast: true}
			app.play(400)
			app.isPast = false

			// The shell waits for some acts before each of its queries, and before and after the import.
			const letUsersAct = `let_users_act() { touch waiting; while [ -e waiting ]; do sleep 0.01; done; }
				eval "plain_$(declare -f mysql)"
				mysql() { let_users_act; plain_mysql "$@"; }
				`
			script, _ := g.blocks(g.steps[1:5]...)
			script = strings.Replace(script, "./fanline import", "let_users_act; touch busy; ./fanline import", 1)
			shell := g.start(letUsersAct + script + "rm busy; let_users_act; touch finished; sleep 300 & wait $!")
			exists := func(name string) bool {
				_, err := os.Stat(filepath.Join(g.dir, name))
				return err == nil
			}
			for !exists("finished") {
				require.False(t, shell.HasExited(), "%s", shell.Output)
				if exists("waiting") {
					app.play(60)
					if app.random.IntN(4) > 0 {
						g.waitUntilSent()
					}
					require.NoError(t, os.Remove(filepath.Join(g.dir, "waiting")))
				} else if exists("busy") {
					app.play(1)
				}
				time.Sleep(10 * time.Millisecond)
			}
			g.waitUntilSent()
			g.requireSameData()

			_, err = g.app.Exec(`INSERT INTO users (id, username, nick_name, is_private, joined_at)
				VALUES (99, 'no.handle', 'Generated', TRUE, NOW());
				INSERT INTO changes (kind, key1) VALUES ('user', 99)`)
			require.NoError(t, err)
			g.waitUntilSent()
			require.Equal(t, 1, g.world.AddNode().Count("users WHERE external_id = '99' AND is_private"))
		})
	}
}

func (g *guide) waitUntilSent() {
	harness.Eventually(g.t, "the changes are sent", func() bool {
		return g.column("SELECT id FROM changes WHERE NOT is_sent LIMIT 1") == nil
	})
}

// reviewApp is the guide's app, with users who act at random. They leave the guide's own rows alone.
type reviewApp struct {
	*guide
	random *rand.Rand
	lastID int
	// isPast is true for the app's history, whose rows have old times and no changes.
	isPast bool
	tx     *sql.Tx
}

func (a *reviewApp) play(acts int) {
	for range acts {
		var err error
		a.tx, err = a.app.BeginTx(a.t.Context(), &sql.TxOptions{Isolation: sql.LevelReadCommitted})
		require.NoError(a.t, err)
		a.act()
		require.NoError(a.t, a.tx.Commit())
	}
}

// pick returns the columns of a random row, or nil.
func (a *reviewApp) pick(columns, from string) []any {
	rows := a.column(fmt.Sprintf("SELECT CONCAT_WS(' ', %s) FROM %s > 1000 ORDER BY 1", columns, from))
	if rows == nil {
		return nil
	}
	var row []any
	for _, value := range words(rows[a.random.IntN(len(rows))]) {
		row = append(row, value)
	}
	return row
}

// write runs a statement, whose last arguments are the key of its row, and notes the change.
func (a *reviewApp) write(kind string, key []any, statement string, args ...any) {
	if key == nil {
		return
	}
	_, err := a.tx.Exec(statement, append(args, key...)...)
	require.NoError(a.t, err, statement)
	if !a.isPast {
		_, err = a.tx.Exec("INSERT INTO changes (kind, key1, key2) VALUES (?, ?, ?)", kind, key[0], append(key, nil)[1])
		require.NoError(a.t, err)
	}
}

func (a *reviewApp) act() {
	a.lastID++
	id, text, at := []any{a.lastID}, fmt.Sprintf("text\t\"%d\"\n\\ 😀", a.lastID), time.Now().UTC()
	if a.isPast {
		at = time.UnixMilli(1_600_000_000_000 + int64(a.lastID)*86_400_123).UTC()
	}
	at = at.Truncate(time.Millisecond)
	audience := words("EVERYONE EVERYONE FOLLOWERS NOBODY")[a.random.IntN(4)]
	user, other := a.pick("id", "users WHERE id"), a.pick("id", "users WHERE id")
	review, comment := a.pick("id", "reviews WHERE id"), a.pick("id, review_id", "comments WHERE id")

	switch n := a.random.IntN(100); {
	case n < 4 || user == nil:
		a.write("user", id, "INSERT INTO users (username, nick_name, is_private, joined_at, id) VALUES (?, ?, ?, ?, ?)",
			fmt.Sprint("user", a.lastID), "Generated", a.lastID%3 == 0, at)
	case n < 9:
		a.write("user", user, "UPDATE users SET bio = ?, is_private = ? WHERE id = ?", text, a.lastID%3 == 0)
	case n < 10:
		a.deleteComments("user_id", user[0])
		a.write("user", user, "DELETE FROM users WHERE id = ?")
	case n < 22 || review == nil:
		a.write("review", id, "INSERT INTO reviews (user_id, shop_id, body, audience, written_at, id) "+
			"VALUES (?, 6, ?, ?, ?, ?)", user[0], text, audience, at)
	case n < 30:
		a.write("review", review, "UPDATE reviews SET body = ?, audience = ?, stars = 4 WHERE id = ?", text, audience)
	case n < 33:
		a.write("review", review, "DELETE FROM reviews WHERE id = ?")
	case n < 43 || comment == nil:
		a.write("comment", id, "INSERT INTO comments (review_id, user_id, body, written_at, id) VALUES (?, ?, ?, ?, ?)",
			review[0], user[0], text, at)
	case n < 53:
		a.write("comment", id, "INSERT INTO comments (parent_id, review_id, user_id, body, written_at, id) "+
			"VALUES (?, ?, ?, ?, ?, ?)", comment[0], comment[1], user[0], text, at)
	case n < 59:
		a.write("comment", comment[:1], "UPDATE comments SET body = ? WHERE id = ?", text)
	case n < 62:
		a.deleteComments("id", comment[0])
	case n < 75:
		a.write("like", append(user, review...), "INSERT IGNORE INTO likes VALUES (?, ?)")
	case n < 81:
		a.write("like", a.pick("user_id, review_id", "likes WHERE user_id"),
			"DELETE FROM likes WHERE user_id = ? AND review_id = ?")
	case n < 94 && user[0] != other[0]:
		a.write("follow", append(user, other...), "INSERT IGNORE INTO follows VALUES (?, ?)")
	default:
		a.write("follow", a.pick("user_id, follow_user_id", "follows WHERE user_id"),
			"DELETE FROM follows WHERE user_id = ? AND follow_user_id = ?")
	}
}

// deleteComments deletes the comments that have a value in a column. The replies to them stay.
func (a *reviewApp) deleteComments(column string, value any) {
	for _, id := range a.column("SELECT id FROM comments WHERE "+column+" = ?", value) {
		a.write("comment", []any{id}, "DELETE FROM comments WHERE id = ?")
		a.noteRepliesTo(id)
	}
}

func (a *reviewApp) noteRepliesTo(parent string) {
	for _, id := range a.column("SELECT id FROM comments WHERE parent_id = ?", parent) {
		a.write("comment", []any{id}, "DO ?")
		a.noteRepliesTo(id)
	}
}
